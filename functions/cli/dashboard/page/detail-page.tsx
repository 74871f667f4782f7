import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';

type FactList = Record<string, ComponentChildren>;

/** Leaves out those that have no value. */
export const Facts = ({ facts }: { facts: FactList }) => (
  <dl>
    {Object.entries(facts).map(([name, value]) =>
      value ? (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ) : null,
    )}
  </dl>
);

interface DetailProps {
  badges?: ComponentChildren;
  title: ComponentChildren;
  facts: FactList;
  actions?: ComponentChildren;
  notices?: ComponentChildren;
  /** What a phone shows before `side`. The rest follows it. */
  first: ComponentChildren;
  side: ComponentChildren;
  /** Labels the button that takes a phone to the silence controls, with which `side` then begins. */
  toSilence?: string;
  children?: ComponentChildren;
}

/** The page of one finding, cluster or risk. */
export function DetailPage({ badges, title, facts, actions, notices, first, side, toSilence, children }: DetailProps) {
  const column = useRef<HTMLDivElement>(null);
  function goToSilence() {
    column.current?.scrollIntoView();
    column.current?.querySelector<HTMLElement>('select, input, button')?.focus({ preventScroll: true });
  }
  return (
    <>
      <div class="detail-heading">
        {badges && <p class="badges">{badges}</p>}
        {title}
        <Facts facts={facts} />
        <div class="detail-actions">
          {toSilence && (
            <button type="button" class="to-silence" onClick={goToSilence}>
              {toSilence}
            </button>
          )}
          {actions}
        </div>
      </div>
      {notices}
      <div class="detail">
        <div class="stack">{first}</div>
        <div class="stack side" ref={column}>
          {side}
        </div>
        <div class="stack">{children}</div>
      </div>
    </>
  );
}
