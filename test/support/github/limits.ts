import { z } from 'zod';

const CONCLUSIONS = ['success', 'neutral', 'failure', 'skipped', 'cancelled', 'timed_out', 'action_required'];

/** GitHub counts characters. Bytes are the stricter reading. */
const text = (limit: number) => z.string().refine((value) => Buffer.byteLength(value) <= limit, `is over ${limit}`);

const annotation = z.object({
  path: z.string(),
  start_line: z.int().positive(),
  end_line: z.int().positive(),
  annotation_level: z.enum(['notice', 'warning', 'failure']),
  message: text(65_536),
  title: text(255).optional(),
});

export const commentBody = z.object({ body: text(65_536).min(1) });

export const reviewComment = commentBody.extend({
  commit_id: z.string().length(40),
  path: z.string(),
  line: z.int().positive(),
  side: z.literal('RIGHT'),
});

const checkRun = z.object({
  status: z.enum(['queued', 'in_progress', 'completed']).optional(),
  conclusion: z.enum(CONCLUSIONS).optional(),
  details_url: z.url().optional(),
  external_id: z.string().optional(),
  actions: z.array(z.unknown()).max(3).optional(),
  output: z
    .object({
      title: z.string(),
      summary: text(65_535),
      text: text(65_535).optional(),
      annotations: z.array(annotation).max(50).optional(),
    })
    .optional(),
});
const concludes = (run: z.infer<typeof checkRun>) => run.status !== 'completed' || run.conclusion !== undefined;

export const newCheckRun = checkRun.extend({ name: z.string(), head_sha: z.string().length(40) }).refine(concludes);
export const checkRunUpdate = checkRun.refine(concludes);
