import { z } from 'zod';
import { whole } from './op.ts';
import { Tab } from './page-shapes.ts';

export const WebUrl = z
  .string()
  .max(2_000_000)
  .refine(
    (url) => /^https?:\/\//i.test(url) && URL.canParse(url),
    'must be a whole http or https address, such as "https://example.com"',
  );

/** Any address of a site stands for its origin. */
export const Origin = WebUrl.overwrite((url) => (URL.canParse(url) ? new URL(url).origin : url));

export const StateName = z
  .string()
  .regex(/^(?!\.+$)[\w.-]{1,40}$/, 'must be 1 to 40 letters, digits, ".", "_" and "-"');

const SameSite = z
  .string()
  .overwrite((word) => word.charAt(0).toUpperCase() + word.slice(1).toLowerCase())
  .pipe(z.enum(['Strict', 'Lax', 'None']));

const Partition = z.object({
  top_level_site: WebUrl,
  has_cross_site_ancestor: z.boolean(),
});

export const Cookie = z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string().describe('With a leading dot it goes to subdomains too.'),
  path: z.string(),
  expires: z.number().optional().describe('Unix seconds. Absent in a session cookie.'),
  http_only: z.boolean().optional(),
  secure: z.boolean().optional(),
  same_site: SameSite.optional(),
  partition: Partition.optional().describe('A partitioned cookie is sent only under this top-level site.'),
});
export type Cookie = z.output<typeof Cookie>;

const MAX_COOKIE_CHARS = 4096;

export const CookieSet = z.strictObject({
  ...Cookie.shape,
  name: z
    .string()
    .max(MAX_COOKIE_CHARS)
    .regex(/^[^;=\s\p{Cc}]+$/u, 'must not be empty, nor hold ";", "=" or a space'),
  value: z
    .string()
    .max(MAX_COOKIE_CHARS)
    .regex(/^[^;\p{Cc}]*$/u, 'must not hold ";" or a control character'),
  domain: Cookie.shape.domain.min(1).max(254).optional(),
  path: z.string().max(1024).startsWith('/', 'must begin with "/"').optional(),
});
export type CookieSet = z.output<typeof CookieSet>;

/** What a save or a load did. It holds no value of a login. */
export const StateReport = z.object({
  origins: z.array(z.string()),
  cookies: whole,
  stored: whole.describe('How many origins have storage.'),
  counts: z.array(
    z.object({
      origin: z.string(),
      cookies: whole,
      local_storage: whole,
      session_storage: whole,
      databases: whole,
      records: whole,
    }),
  ),
  incomplete: z.array(z.string()).optional().describe('What of these origins was not carried, and why.'),
  warnings: z.array(z.string()).optional(),
  tabs: z.array(Tab).optional().describe('The tabs that a load opened to hold session storage.'),
});
export type StateReport = z.output<typeof StateReport>;
