import type { ComponentChildren } from 'preact';
import { useContext, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { duration } from '../../../../shared/model/time.js';
import { stepsOf } from '../../../../shared/text/fix.js';
import { allPrintable } from '../../../../shared/text/printable.js';
import { LiveContext, useIsOutOfDate } from './load.js';
import { TONES, type Tone, utc } from './words.js';

export const Badge = ({ tone, children }: { tone: Tone; children?: ComponentChildren }) => (
  <span class={`badge ${tone}`}>
    <span aria-hidden="true">{TONES[tone].mark}</span>
    {children ?? TONES[tone].title}
  </span>
);

export function Ago({ time }: { time: string }) {
  const sinceMs = useContext(LiveContext).now - Date.parse(time);
  return (
    <time dateTime={time} title={`${utc(time, 19)} UTC`}>
      {duration(sinceMs)} ago
    </time>
  );
}

/** The headline and the tab's title. One that `isAllClear` is withdrawn while the page is out of date. */
export function Title({ children, isAllClear }: { children: string; isAllClear?: boolean }) {
  const isOutOfDate = useIsOutOfDate();
  const headline = isOutOfDate && isAllClear ? 'The present state is not known' : children;
  const title = `${isOutOfDate ? 'Out of date: ' : ''}${headline} · Rollcall`;
  useLayoutEffect(() => {
    document.title = title;
    return () => {
      document.title = 'Rollcall';
    };
  }, [title]);
  return <h1>{headline}</h1>;
}

/** The rows of one that `isList` run from edge to edge. */
export const Card = (props: {
  title: string;
  aside?: ComponentChildren;
  isList?: boolean;
  children: ComponentChildren;
}) => (
  <section class={props.isList ? 'card list' : 'card'} aria-label={props.title}>
    <header>
      <h2>{props.title}</h2>
      {props.aside}
    </header>
    {props.children}
  </section>
);

export const Failure = ({ error }: { error?: string }) =>
  error ? (
    <p class="failure" role="alert">
      {error}
    </p>
  ) : null;

export function Field(props: { label: string; isSet?: boolean; children(id: string): ComponentChildren }) {
  const id = useId();
  return (
    <div class={props.isSet ? 'field set' : 'field'}>
      <label for={id}>{props.label}</label>
      {props.children(id)}
    </div>
  );
}

/** Links to the same view with one parameter changed. `choices` are titles by their values. */
export const Choices = (props: {
  label: string;
  choices: Record<string, string>;
  current?: string;
  hrefOf(value: string): string;
}) => (
  <nav class="choices" aria-label={props.label}>
    <small>{props.label}</small>
    {Object.entries(props.choices).map(([value, title]) => (
      <a key={value} href={props.hrefOf(value)} aria-current={value === props.current}>
        {title}
      </a>
    ))}
  </nav>
);

/** Under a list that shows only its first rows. */
export const SeeAll = ({ shown, total, to }: { shown: number; total?: number; to: string }) => (
  <p class="more">
    These are the worst {shown}
    {total !== undefined && ` of ${total}`}. <a href={to}>See them all</a>
  </p>
);

/** Scrolls sideways on a phone. */
export const Table = ({ titles, children }: { titles: string[]; children: ComponentChildren }) => (
  <div class="scrolls">
    <table>
      <thead>
        <tr>
          {titles.map((title) => (
            <th key={title}>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  </div>
);

const COPIED_MS = 2000;

function Command({ text }: { text: string }) {
  const [label, setLabel] = useState('Copy');
  const code = useRef<HTMLPreElement>(null);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setLabel('Copied');
    } catch {
      if (code.current) getSelection()?.selectAllChildren(code.current);
      setLabel('Selected');
    }
    setTimeout(() => setLabel('Copy'), COPIED_MS);
  }
  return (
    <div class="command">
      <pre ref={code}>{text}</pre>
      <button type="button" onClick={copy} aria-live="polite">
        {label}
      </button>
    </div>
  );
}

/** What is copied ends up in a terminal, so it holds nothing that cannot be seen here. */
export const Fix = (props: { fix: string }) => (
  <div class="fix">
    {stepsOf(allPrintable({ fix: props.fix }).fix).map((step, i) =>
      typeof step === 'string' ? <p key={i}>{step}</p> : <Command key={i} text={step.run} />,
    )}
  </div>
);
