import type { Matchers, Silence } from '../../../../shared/model/silence.js';
import { Card } from './parts.js';
import { SilenceDetails } from './silence-details.js';
import { SilenceForm } from './silence-form.js';

export const silenceLabelOf = (silencedBy?: Silence): string => (silencedBy ? 'See the silence' : 'Silence…');

/** The silence that holds a finding or a risk, or the form to make one. */
export const SilenceCard = ({ silencedBy, reaches }: { silencedBy?: Silence; reaches: Record<string, Matchers> }) => (
  <Card title={silencedBy ? 'Silenced' : 'Silence'}>
    {silencedBy ? <SilenceDetails silence={silencedBy} /> : <SilenceForm reaches={reaches} />}
  </Card>
);
