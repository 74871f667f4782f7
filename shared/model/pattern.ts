import type { Cause, SetApartBy } from './finding.js';
import type { Instance } from './fleet.js';

/** What failing machines are compared by. Where several set the same machines apart, the earliest is named. */
export const MACHINE_TRAITS = ['image', 'launch-template', 'kernel', 'instance-type', 'zone', 'subnet'] as const;

export type MachineTrait = (typeof MACHINE_TRAITS)[number];

/** How the machines with one value of a trait fared, beside those with any other. */
export interface Contrast {
  trait: MachineTrait;
  /** As people name it: an AMI's name, an instance type or family, a zone. */
  value: string;
  failedIds: string[];
  /** Machines that have the value, failed or working. */
  count: number;
  failedElsewhere: number;
  countElsewhere: number;
  /** How often chance alone puts at least as many of the failures on one such value. */
  chance: number;
}

/** A contrast with machines from the same minutes that chance does not explain. */
export interface FailurePattern extends Contrast {
  /** Other traits that set the same machines apart, so that they cannot be told from this one. */
  alike: Contrast[];
  /** A control without the value: what to go back to. */
  working: { instance: Instance; value: string };
}

export const PATTERN_AREA = 'pattern';

/** Such a cause says which machines fail. It does not say at what stage, nor that two findings are one event. */
export const isPatternCause = ({ rule }: Pick<Cause, 'rule'>): boolean => rule.startsWith(`${PATTERN_AREA}/`);

const PLACES: Record<MachineTrait, [where: string, elsewhere: string]> = {
  image: ['on AMI', 'on other AMIs'],
  'launch-template': ['from launch template', 'from others'],
  kernel: ['on kernel', 'on other kernels'],
  'instance-type': ['of type', 'of other types'],
  zone: ['in', 'elsewhere'],
  subnet: ['in', 'in other subnets'],
};

/** "in eu-west-1c", "on AMI …". */
export const whereOf = ({ trait, value }: Pick<Contrast, 'trait' | 'value'>): string => `${PLACES[trait][0]} ${value}`;

/** "5 of 5 in eu-west-1c, 0 of 10 elsewhere". */
export const countsOf = (contrast: Contrast): string =>
  `${contrast.failedIds.length} of ${contrast.count} ${whereOf(contrast)}, ${contrast.failedElsewhere} of ${contrast.countElsewhere} ${PLACES[contrast.trait][1]}`;

const SHARED_TRAITS: [keyof SetApartBy, words: string][] = [
  ['amiName', 'use AMI'],
  ['zoneId', 'are in zone'],
  ['instanceFamily', 'are of instance family'],
  ['kernel', 'run kernel'],
  ['cluster', 'are in several groups of cluster'],
];

/** A sentence for each trait that sets the failing machines apart. */
export const setApartTexts = (traitValue: (name: keyof SetApartBy) => string | undefined): string[] =>
  SHARED_TRAITS.flatMap(([name, words]) => {
    const value = traitValue(name);
    return value ? `The failing machines ${words} ${value}.` : [];
  });
