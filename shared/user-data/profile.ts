import type { BootProfile, UserData } from '../model/evidence/boot.js';
import type { Image } from '../model/evidence/machine.js';
import type { Suspect } from '../model/suspect.js';

export function bootProfile(_suspect: Suspect, image?: Image, _userData?: UserData): BootProfile {
  return image?.name.startsWith('amazon-eks-node-al2023') ? { os: 'al2023', bootstrapper: 'nodeadm' } : {};
}
