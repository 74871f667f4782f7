import { DAY_MS, HOUR_MS, iso } from '../../shared/model/time.js';
import { addScope, markServed } from '../../shared/store/scopes.js';
import { launches } from '../rollouts/support.js';
import { aFindingFrom, resolved } from '../support/api.js';
import { ACCOUNT, aCause, aCoverageRow, aFinding, aScope, NOW, REGION } from '../support/builders.js';
import { aRisk, CLEAR, storeRisks } from '../support/risks.js';
import { sweptWithLaunches } from '../support/stored-launches.js';
import { HOSTILE } from './large-fleet.js';

const hoursAgo = (hours) => NOW - hours * HOUR_MS;

export const NEW_AMI = { ami: 'ami-0fedcba987654321f', amiName: 'team-node-1.33-v20261201' };
export const RISK_FIX = "aws eks create-access-entry --cluster-name shop --username 'a<b>'";

export const SHOP = { account: ACCOUNT, region: REGION, cluster: 'shop' };
/** Healthy, and named like one that is not. */
export const OTHER_SHOP = { account: '444455556666', region: REGION, cluster: 'shop' };
/** As a list or a pattern, its name would match its neighbour's. */
export const ODD = { account: ACCOUNT, region: 'us-east-1', cluster: `${HOSTILE},*` };
export const IN_BLIND_ACCOUNT = { account: '777788889999', region: REGION, cluster: 'shop' };
export const STALE = { account: '123456789012', region: REGION, cluster: 'late' };

/** In `SHOP`, a new AMI has been failing on one type for an hour. Records of `OTHER_SHOP` began two days ago. */
export async function storeLaunchingFleet(api) {
  const ended = { endedAt: NOW };
  await sweptWithLaunches(
    api,
    [aCoverageRow({ ...SHOP, team: 'web' })],
    [
      launches(3, { group: 'system', launchedAt: hoursAgo(30), zone: 'eu-west-1a' }),
      launches(60, { launchedAt: hoursAgo(20), zone: 'eu-west-1a', ...ended }),
      launches(8, { ...NEW_AMI, launchedAt: hoursAgo(1), zone: 'eu-west-1a' }),
      launches(2, { ...NEW_AMI, launchedAt: hoursAgo(1), zone: 'eu-west-1a', lapse: 'lost', lostAt: NOW }),
      launches(10, { ...NEW_AMI, launchedAt: hoursAgo(1), zone: 'eu-west-1b', type: 'm7i.large', outcome: 'failed' }),
      launches(12, { launchedAt: hoursAgo(8), zone: 'eu-west-1c', type: 'g5.xlarge', readySeconds: 240, ...ended }),
    ],
  );
  const other = { ...OTHER_SHOP, accountName: 'staging' };
  await sweptWithLaunches(
    api,
    [aCoverageRow(other)],
    [
      launches(7, {
        ...OTHER_SHOP,
        group: 'pool',
        ami: 'ami-0aaaaaaaaaaaaaaaa',
        amiName: 'survivor',
        launchedAt: hoursAgo(100),
      }),
    ],
    { shop: [{ reason: 'before-first-look', to: NOW - 2 * DAY_MS }] },
  );
  const neighbour = { ...ODD, cluster: `${HOSTILE},2` };
  await sweptWithLaunches(
    api,
    [aCoverageRow(ODD), aCoverageRow(neighbour)],
    [
      launches(1, { ...ODD, group: HOSTILE, ami: 'ami-0bbbbbbbbbbbbbbbb', amiName: HOSTILE, outcome: 'failed' }),
      launches(2, { ...neighbour, group: 'neighbour' }),
    ],
  );

  const { account } = IN_BLIND_ACCOUNT;
  const blind = {
    status: 'blind',
    reason: 'role-not-assumable',
    fix: 'Deploy the role:\n  rollcall onboard --member-role',
  };
  for (const region of [REGION, 'us-east-1'])
    await api.swept([aCoverageRow({ account, region, cluster: undefined, ...blind })], { account, region });
  const scope = aScope({ account: STALE.account });
  const sweptAt = hoursAgo(3);
  await addScope(api.table, scope);
  await markServed(api.table, scope, {
    servedDueAt: sweptAt,
    sweptAt,
    nextDueAt: sweptAt,
    coverage: [aCoverageRow(STALE)],
  });

  const instances = aFinding().instances.map((instance) => ({ ...instance, ami: NEW_AMI.ami }));
  await api.save(
    aFindingFrom(50, { ...SHOP, instances, amiNames: { [NEW_AMI.ami]: NEW_AMI.amiName } }),
    resolved(aFindingFrom(300, { ...SHOP, group: 'system' }), 200),
    aFindingFrom(20, { ...ODD, group: HOSTILE }),
    aFindingFrom(21, { ...neighbour, group: 'neighbour' }),
  );

  const causes = (text) => [aCause({ summary: `Role ${text} is not mapped.`, fix: `Map ${text}:\n  ${RISK_FIX}` })];
  await storeRisks(api.table, [
    aRisk({ group: 'arm', verdict: 'at-risk', causes: [aCause({ confidence: 'possible' })] }),
    aRisk({ group: 'nightly', causes: causes('nightly') }),
    aRisk({ group: 'system', ...CLEAR }),
    aRisk({ group: 'workers', finding: 'f-50' }),
  ]);
  await storeRisks(api.table, [aRisk({ ...other, group: 'pool', ...CLEAR })]);
  await storeRisks(api.table, [aRisk({ ...ODD, id: 'r-odd', group: HOSTILE, causes: causes(HOSTILE) })]);
  await storeRisks(api.table, [aRisk({ ...STALE, ...CLEAR, judgedAt: iso(hoursAgo(9)) })]);
}
