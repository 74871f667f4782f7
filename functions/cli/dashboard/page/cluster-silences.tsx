import { mayHold } from '../../../../shared/model/coverage.js';
import type { Matchers, Silence } from '../../../../shared/model/silence.js';
import { fitsWildcard } from '../../../../shared/text/wildcard.js';
import { type ClusterReads, groupNamesOf } from './cluster-reader.js';
import { Loaded } from './load.js';
import { Card } from './parts.js';
import { SilenceDetails } from './silence-details.js';
import { SilenceForm } from './silence-form.js';

/** Whether it can hold back an alert about this cluster. What could not be read rules nothing out. */
function mayCover(matchers: Matchers, reads: ClusterReads): boolean {
  const { place, coverage, open, risks } = reads;
  const fits = (pattern: string | undefined, values: (string | undefined)[]) =>
    pattern === undefined || values.some((value) => value !== undefined && fitsWildcard(pattern, value));
  if (!(['account', 'region', 'cluster'] as const).every((field) => fits(matchers[field], [place[field]])))
    return false;
  const subjects = [...(open.data?.findings ?? []), ...(risks.data ?? [])];
  const ids = subjects.map(({ id }) => id);
  const teams = [...subjects, ...(coverage.data ?? [])].map(({ team }) => team);
  if (!fits(matchers.finding, ids)) return false;
  // One that names the cluster is shown also when its group has yet to be made.
  if (matchers.cluster !== undefined || !open.data || !risks.data) return true;
  return fits(matchers.group, groupNamesOf(reads)) && fits(matchers.team, teams);
}

export function ClusterSilences({ reads }: { reads: ClusterReads }) {
  const { place, silences, covers } = reads;
  const coverOf = ({ id }: Silence) => (covers.data === null ? null : covers.data?.get(id));
  // A gap's id is known only from what its silence covers.
  const holdsItsGap = (silence: Silence) =>
    coverOf(silence)?.gaps.items.some((gap) => gap.account === place.account && mayHold(gap, place));
  const reaches = {
    'This cluster': place,
    ...Object.fromEntries(groupNamesOf(reads).map((group) => [`Group ${group}`, { ...place, group }])),
  };
  return (
    <>
      <Card title="Active silences">
        <Loaded state={silences} what="its silences">
          {(all) => {
            const active = all.filter((silence) => mayCover(silence.matchers, reads) || holdsItsGap(silence)).reverse();
            if (active.length === 0) return <p class="muted">None covers this cluster.</p>;
            return active.map((silence) => (
              <SilenceDetails
                key={silence.id}
                silence={silence}
                cover={{ data: coverOf(silence), error: covers.error }}
              />
            ));
          }}
        </Loaded>
      </Card>
      <Card title="Silence">
        <SilenceForm reaches={reaches} />
      </Card>
    </>
  );
}
