import * as z from 'zod';

// The model's files build their schemas on load, when zod would try `eval`, which the page's policy forbids.
z.config({ jitless: true });
