import './no-eval.js';
import { options, render } from 'preact';
import { onLockedOut } from './api.js';
import { App } from './app.js';
import { LockedPage } from './locked-page.js';
import { onNewToken } from './token.js';

const inOrder = (child: unknown) => (typeof child === 'string' ? child.replace(/\p{Bidi_Control}/gu, '\ufffd') : child);

// Preact keeps text from becoming markup, but a direction mark in a tag would still reverse the sentence around it.
options.vnode = ({ props }) => {
  const { children } = props;
  if (children) Object.assign(props, { children: Array.isArray(children) ? children.map(inOrder) : inOrder(children) });
};

const showApp = () => render(<App />, document.body);

onLockedOut((hadToken) => render(<LockedPage hadToken={hadToken} />, document.body));
onNewToken(showApp);
showApp();
