import { Card, Title } from './parts.js';

/** In place of the whole dashboard, when `rollcall ui --private` has refused this browser. */
export const LockedPage = ({ hadToken }: { hadToken: boolean }) => (
  <main class="locked">
    <Title>This dashboard is private</Title>
    <Card title={hadToken ? 'This browser has the token of an earlier run' : 'This browser has no valid token'}>
      <p role="alert">
        Open the address that <code>rollcall ui --private</code> printed in your terminal. It ends in{' '}
        <code>?token=…</code>, and changes each time the command starts. This tab will then load by itself.
      </p>
      <p>
        If someone sent you this link, start your own <code>rollcall ui</code>, and put the part from <code>#</code>{' '}
        after its address.
      </p>
    </Card>
  </main>
);
