import { tagOf } from '../auth/workspace.ts';

// No name that a caller can give begins with "_", so none can be mistaken for a workspace's.
const OWNED = '_';

/** What a runtime calls a profile. The operator's keep their own names. */
export function storedName(name: string, workspace: string | undefined): string {
  return workspace === undefined ? name : `${OWNED}${tagOf(workspace)}_${name}`;
}

/** The name that its owner gave to a runtime's profile, if this workspace is its owner. */
export function givenName(stored: string, workspace: string | undefined): string | undefined {
  const prefix = storedName('', workspace);
  const name = stored.slice(prefix.length);
  return stored.startsWith(prefix) && !name.startsWith(OWNED) ? name : undefined;
}

/** For a message to its owner, whoever that is. */
export function shownName(stored: string): string {
  return stored.startsWith(OWNED) ? stored.slice(storedName('', 'any').length) : stored;
}
