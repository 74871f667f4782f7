import { accessSync, constants, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { World } from '../../../shared/kubernetes/world.js';
import { InputError } from '../../../shared/model/errors.js';
import type { Scope } from '../../../shared/model/fleet.js';
import type { Fleet } from '../../../shared/replay/fleet-file.js';
import { type Recording, recordWorld } from '../../../shared/replay/record.js';
import { fileProblem } from '../../../shared/text/file-error.js';
import type { ScanSources } from './sources.js';

export interface Recorder {
  wrap(world: World): World;
  save(sources: ScanSources): void;
}

/** Checks at once that the file can be written, so that a long scan is not lost at its end. */
export function openRecorder(path: string, fleetPath: string | undefined): Recorder {
  if (fleetPath !== undefined && resolve(fleetPath) === resolve(path))
    throw new InputError('--record would overwrite the file that --fleet reads.');
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory()) throw new Error('it is a folder');
    accessSync(existing ? path : dirname(resolve(path)), constants.W_OK);
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new InputError(`Cannot write ${path}: ${isMissing ? 'its folder does not exist' : fileProblem(error)}.`);
  }

  const recordings: Recording[] = [];
  return {
    wrap(world) {
      const recording = recordWorld(world);
      recordings.push(recording);
      return recording.world;
    },
    save({ targets, settings }) {
      const fleets = recordings.map((recording) =>
        recording.fleet(
          targets
            .filter(({ world }) => world === recording.world)
            .flatMap(({ partition, account, accountName, regions, homeRegion }): Scope[] =>
              (regions === 'all' ? [homeRegion] : regions).map((region) => ({
                partition,
                account,
                accountName,
                region,
              })),
            ),
          settings,
        ),
      );
      writeFileSync(path, `${JSON.stringify(fleets.reduce(merge), undefined, 1)}\n`, { mode: 0o600 });
      console.error(
        `Saved ${path}. It holds account ids, names and addresses. User data is left out and messages are masked, but masking can miss a secret: read the file before you share it.`,
      );
      const unrecorded = new Set(recordings.flatMap((recording) => [...recording.unrecorded]));
      if (unrecorded.size > 0)
        console.error(`Not recorded: ${[...unrecorded].join(', ')}. A replay of the file may give other findings.`);
    },
  };
}

/** Each profile has a recording of its own. */
function merge(into: Fleet, { accounts }: Fleet): Fleet {
  for (const [id, account] of Object.entries(accounts)) {
    into.accounts[id] = {
      ...account,
      ...into.accounts[id],
      regions: { ...account.regions, ...into.accounts[id]?.regions },
    };
  }
  return into;
}
