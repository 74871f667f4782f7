export const EXIT = { clean: 0, findings: 1, notCovered: 3 } as const;
