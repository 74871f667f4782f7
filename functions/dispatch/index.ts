import { liveAws } from '../../shared/aws/live.js';
import { openSession } from '../../shared/aws/session.js';
import { sendJobs } from '../../shared/aws/sweep-queue.js';
import { readDeployment } from '../../shared/config/deployment.js';
import { openTable } from '../../shared/store/table.js';
import { observe } from '../observe.js';
import { createHandler } from './handler.js';

const { settings, home, tableName, queueUrl } = readDeployment();
const aws = liveAws();
const own = openSession(aws, { region: home.region });

export const handler = createHandler({
  aws,
  home,
  settings,
  table: openTable(own, tableName),
  enqueue: (jobs) => sendJobs(own, queueUrl, jobs),
  ...observe('dispatch'),
});
