import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics } from '@aws-lambda-powertools/metrics';
import { METRIC_NAMESPACE } from '../shared/model/metrics.js';

export interface Observers {
  logger: Logger;
  metrics: Metrics;
}

export const observe = (serviceName: string): Observers => ({
  logger: new Logger({ serviceName }),
  metrics: new Metrics({ namespace: METRIC_NAMESPACE, serviceName }),
});
