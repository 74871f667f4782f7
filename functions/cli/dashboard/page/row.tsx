// Findings, gaps, risks and search results have one form of row, so that they line up under each other.
import type { ComponentChildren } from 'preact';

export interface RowCells {
  badges?: ComponentChildren;
  name: string;
  place: string;
  what?: ComponentChildren;
  why?: ComponentChildren;
  aside?: ComponentChildren;
  /** Whether the row leads to a fix. */
  hasFix?: boolean;
  isSilenced?: boolean;
}

const Cells = ({ badges, name, place, what, why, aside, hasFix }: RowCells) => (
  <>
    <span class="badges">{badges}</span>
    <span>
      <b>{name}</b>
      <small>{place}</small>
    </span>
    <span>
      <span class="what">{what}</span>
      {why && <small class="why">{why}</small>}
    </span>
    <span class="aside">{aside}</span>
    <span class="go">{hasFix ? 'Fix' : 'Details'}</span>
  </>
);

const classOf = ({ isSilenced }: RowCells) => (isSilenced ? 'columns is-silenced' : 'columns');

export const LinkRow = ({ to, ...cells }: RowCells & { to: string }) => (
  <a class={`row ${classOf(cells)}`} href={to}>
    <Cells {...cells} />
  </a>
);

/** A row that unfolds its advice in place. */
export const FoldRow = ({
  isOpen,
  children,
  ...cells
}: RowCells & { isOpen: boolean; children: ComponentChildren }) => (
  <details class="fold" open={isOpen} aria-label={cells.name}>
    <summary class={classOf(cells)}>
      <Cells {...cells} />
    </summary>
    <div class="advice">{children}</div>
  </details>
);
