import type { CoverageRow } from '../../../../shared/api/answers.js';
import { type CoverageFilters, gapsOf, readCoverage } from '../../../../shared/api/gaps.js';
import { fitsNames } from '../../../../shared/model/name-filters.js';
import { count } from '../../../../shared/text/words.js';
import { type Loading, NotLoaded, useLoad } from './load.js';
import { href } from './route.js';

type Place = Omit<CoverageFilters, 'status'>;

/** `cluster` may be a pattern. An account whose clusters are not known may hold any. */
export const useCoverage = ({ account, region, cluster }: Place = {}): Loading<CoverageRow[]> =>
  useLoad(href('/coverage', { account, region, cluster }), async (api) =>
    (await readCoverage(api, { account, region })).filter((row) => !row.cluster || fitsNames({ cluster }, row)),
  );

/** Stands where coverage would, until it has been read. */
export const CoverageUnread = ({ error }: { error?: string }) =>
  error ? (
    <NotLoaded title="Coverage could not be read, so findings may be missing." error={error} />
  ) : (
    <p class="caveat">Reading coverage. Until it is known, findings may be missing.</p>
  );

/** Belongs beside a list of findings: few of them mean little where coverage is not full, or not known. */
export function CoverageCaveat({
  coverage: { data, error },
  place,
}: {
  coverage: Loading<CoverageRow[]>;
  place: Place;
}) {
  if (!data) return <CoverageUnread error={error} />;
  if (data.length === 0) return <p class="caveat">Rollcall has found no cluster here, or nothing is audited yet.</p>;
  const gaps = gapsOf(data);
  if (gaps.length === 0) return null;
  const { account, region, cluster } = place;
  return (
    <p class="caveat">
      Findings may be missing because of{' '}
      <a href={href('/coverage', { account, region, cluster })}>{count(gaps.length, 'gap')} in coverage</a>.
    </p>
  );
}
