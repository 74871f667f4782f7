export const MAX_BODY_BYTES = 16 * 1024;
/** Lambda allows 6 MB, and the body is a string inside JSON there, which can double it. */
export const MAX_PAGE_BYTES = 2 * 1024 * 1024;

export const DEFAULT_FINDINGS_PER_PAGE = 50;
export const MAX_FINDINGS_PER_PAGE = 200;
/** For coverage, risks and silences. */
export const MAX_ROWS_PER_PAGE = 1000;

/** What one `GET /findings` reads at most, whatever its filters. */
export const MAX_ITEMS_READ = 2000;
/** What one `GET /coverage` or `GET /risks` reads at most of the scopes. */
export const MAX_SCOPES_READ = 5000;
/** What one `GET /risks` reads at most. */
export const MAX_CLUSTERS_READ = 250;
/** What `GET /summary` reads at most of the open findings, and again of the resolved ones. */
export const MAX_SUMMARY_ITEMS = 5000;
/** How many gaps in coverage `GET /summary` lists. */
export const MAX_SUMMARY_GAPS = 50;
/** How many reopened findings one request reads whole, for the times of their earlier episodes. */
export const MAX_HISTORIES_READ = 100;
export const MAX_LISTED_EPISODES = 20;

/** One `GET /search` stops with a cursor once it has read so many. */
export const MAX_FINDINGS_SEARCHED = 5000;
/** What it reads at most of the clusters' risks, and again of their launches. */
export const MAX_CLUSTERS_SEARCHED = 2500;
export const MAX_SEARCH_RESULTS = 500;

/** Launches are read with a query for each day. A report reads the window before its own too. */
export const MAX_WINDOW_DAYS = 90;
export const MAX_REPORT_DAYS = 45;

/** A scope is stale once its next sweep is this late: time for a sweep to crash and be run again. */
export const STALE_AFTER_MINUTES = 15;

export const MAX_SILENCE_DAYS = 90;
/** Every list of findings, and every run of notify, checks all of them. */
export const MAX_ACTIVE_SILENCES = 500;
/** What is read at most to say what silences cover: the risks of so many clusters, and so many gaps. */
export const MAX_COVER_CLUSTERS_READ = 2000;
export const MAX_COVER_GAPS_READ = 500;
/** Each silence is compared with every open finding, which for 500 and 5,000 would take seconds. */
export const MAX_COVERS_PER_PAGE = 100;
/** How many of each sort are named, for one silence and for each of a list. The rest are counted. */
export const MAX_LISTED_IN_PREVIEW = 200;
export const MAX_LISTED_IN_COVER = 10;

/** Time for a sweep that is under way to end, for the next tick, and for the requested sweep. */
export const SWEEP_OVERDUE_MINUTES = 5;
/** For how long after its request a sweep's result is given. */
export const SWEEP_SHOWN_MINUTES = 60;
export const MAX_SWEPT_FINDINGS_READ = 500;
