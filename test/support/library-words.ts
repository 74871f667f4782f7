/** What zod, the SDK and Node say, and a user should not have to read. */
export const LIBRARY_WORDS =
  /Invalid (input|option|string|URL)|Too (small|big)|Unrecognized key|expected \w+, received|must match|undefined|NaN|\[object|TypeError|Deserialization|E(NOENT|ISDIR)|<\/?[a-z]+>|: \./;
