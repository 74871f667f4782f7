import type { CoverageRow } from '../../../../shared/api/answers.js';
import { count } from '../../../../shared/text/words.js';
import { Ago, Badge, Fix } from './parts.js';
import { accountOf } from './words.js';

export const Gap = ({ row, isOpen = true }: { row: CoverageRow; isOpen?: boolean }) => (
  <details class="card gap" open={isOpen}>
    <summary>
      <Badge tone={row.status} /> <b>{row.cluster ?? 'All clusters'}</b>{' '}
      <small>
        {[accountOf(row), row.region, row.reason].filter(Boolean).join(' · ')} ·{' '}
        {row.sweptAt ? (
          <>
            swept <Ago time={row.sweptAt} />
          </>
        ) : (
          'never swept'
        )}
      </small>
    </summary>
    {row.detail && <p>{row.detail}</p>}
    {row.status === 'aws-only' && (
      <p>
        {count(row.instances, 'instance')} running,{' '}
        {row.unverified > 0 ? `${row.unverified} not verified` : 'all verified'}.
      </p>
    )}
    {row.undetectable && (
      <p>
        <strong>Not detected:</strong> {row.undetectable}
      </p>
    )}
    {row.fix && <Fix fix={row.fix} />}
  </details>
);
