const MIB = 1024 * 1024;

/** Sizes that more than one process enforces. The manual gives each on the page of its subject. */
export const LIMITS = {
  /** One message on a link, and one request body. */
  message_bytes: 128 * MIB,
  /** A file that travels inside a message. Streamed files have no limit. */
  inline_file_bytes: 64 * MIB,
  /** Each of a command's two outputs, when they are collected instead of streamed. */
  collected_output_bytes: 8 * MIB,
  clipboard_chars: 16 * MIB,
  typed_chars: 100_000,
  /** The value of a script that ran in a page, as text. */
  evaluated_chars: 100_000,
  /** Each tab's console log, and its network log. */
  log_entries: 1000,
  /** A saved login, as JSON. */
  state_bytes: 32 * MIB,
  named_states: 1000,
  batch_steps: 10_000,
  /** How long a call queues for a screen that another call is driving. */
  screen_queue_ms: 120_000,
} as const;
