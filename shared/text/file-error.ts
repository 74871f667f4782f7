import { getSystemErrorMap } from 'node:util';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a part of its path is not a folder',
  EACCES: 'permission is denied',
};

/** Why a file could not be read or written, without Node's code, system call and path. */
export function fileProblem(error: unknown): string {
  const { code = '', errno = 0, message } = error as NodeJS.ErrnoException;
  return REASONS[code] ?? getSystemErrorMap().get(errno)?.[1] ?? message;
}
