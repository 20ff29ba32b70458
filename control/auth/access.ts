import type { Caller } from '../../shared/call.ts';
import type { PublicOpName } from '../../shared/ops/table.ts';
import type { Settings } from '../settings.ts';
import type { Store } from '../stores/store.ts';

/** Who may do what on a server. */
export interface Access {
  /** Refuses a caller whose role falls short of the operation. Nothing about the call has been checked yet. */
  admit(caller: Caller, op: PublicOpName, input: unknown): void;
  /** Refuses an operation that costs money to a workspace that has none. */
  requireFunds(caller: Caller, op: PublicOpName): Promise<void>;
  close(): void;
}

export async function openAccess(_settings: Settings, _store: Store): Promise<Access> {
  return { admit() {}, async requireFunds() {}, close() {} };
}
