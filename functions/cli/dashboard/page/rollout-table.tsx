import type { ComponentChildren } from 'preact';
import { Differences, type Figures, rateText, timeText } from './rollout-figures.js';

export interface FiguresRow {
  key: string;
  name: ComponentChildren;
  figures: Figures;
  findingsHref?: string;
}

/** Shown only when some row has any. */
const RARE_COUNTS = { pending: 'Pending', excused: 'Excused', unknown: 'Unknown', lost: 'Lost since' } as const;

export function FiguresTable({ label, title, rows }: { label: string; title: string; rows: FiguresRow[] }) {
  const rare = (Object.keys(RARE_COUNTS) as (keyof typeof RARE_COUNTS)[]).filter((name) =>
    rows.some(({ figures }) => figures[name] > 0),
  );
  const titles = [
    'Launched',
    'Ready',
    'Failed',
    ...rare.map((name) => RARE_COUNTS[name]),
    'Join rate',
    'Median',
    'p95',
  ];
  return (
    <div class="scrolls">
      <table class="join-table" aria-label={label}>
        <thead>
          <tr>
            <th scope="col">{title}</th>
            {titles.map((each) => (
              <th key={each} scope="col" class="number">
                {each}
              </th>
            ))}
            <th scope="col">Stands out</th>
            <th scope="col">See</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ key, name, figures, findingsHref }) => (
            <tr key={key}>
              <th scope="row">{name}</th>
              {[
                ...(['launched', 'ready', 'failed', ...rare] as const).map((count) => figures[count]),
                rateText(figures),
                timeText(figures.p50Seconds),
                timeText(figures.p95Seconds),
              ].map((value, i) => (
                <td key={titles[i]} class="number">
                  {value}
                </td>
              ))}
              <td>
                <Differences differs={figures.differs} />
              </td>
              <td>{findingsHref && <a href={findingsHref}>Findings</a>}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
