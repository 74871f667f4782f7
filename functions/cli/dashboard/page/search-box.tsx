import { useContext, useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { LiveContext } from './load.js';
import { href, type PageAddress } from './route.js';

const isTyping = ({ target }: KeyboardEvent) => target instanceof Element && target.closest('input, textarea, select');

/** The field holds its own text, so that a refresh of the page cannot undo what is being typed. */
export function SearchBox({ route }: { route: PageAddress }) {
  const input = useRef<HTMLInputElement>(null);
  const { refresh } = useContext(LiveContext);
  const searched = route.path === '/search' ? (route.params.q ?? '') : '';
  useLayoutEffect(() => {
    if (input.current) input.current.value = searched;
  }, [searched, route.path]);

  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent) => {
      if (event.key !== '/' || event.ctrlKey || event.metaKey || isTyping(event)) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    };
    addEventListener('keydown', focusOnSlash);
    return () => removeEventListener('keydown', focusOnSlash);
  }, []);

  function submit(event: Event) {
    event.preventDefault();
    const q = input.current?.value.trim();
    if (q && q === searched) refresh();
    else if (q) location.hash = href('/search', { q });
  }
  return (
    <search class="search-box">
      <form onSubmit={submit}>
        <input
          ref={input}
          type="search"
          aria-label="Search"
          aria-keyshortcuts="/"
          placeholder="Instance, Node, cluster, AMI…"
          autocomplete="off"
          autocapitalize="none"
          spellcheck={false}
          maxLength={500}
        />
        <span class="key" aria-hidden="true">
          /
        </span>
      </form>
    </search>
  );
}
