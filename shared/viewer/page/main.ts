import { part, showNotice } from './face.ts';
import { Viewer } from './viewer.ts';

// The page behind a viewer's link. The link has a ticket, or says which password to ask for.

const query = new URLSearchParams(location.search);
const address = location.origin + location.pathname;
// A reload goes on with the newest ticket, since the link's own may have expired.
const kept = `ticket ${location.href}`;

const viewer = new Viewer({
  onTicket: (ticket) => storage()?.setItem(kept, ticket),
  onEnd(status) {
    storage()?.removeItem(kept);
    if (status === 403 && !query.has('ticket') && query.get('mode') !== 'control') askPassword();
  },
});

/** A page in a frame may have none. */
function storage(): Storage | undefined {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}

function open(ticket: string): void {
  part('login').hidden = true;
  viewer.open(address.replace(/^http/, 'ws'), ticket);
}

function askPassword(explanation = 'Whoever sent you this link has it.'): void {
  showNotice('Enter the password', explanation, 'ended');
  part('login').hidden = false;
  part('password').focus();
}

part('login').addEventListener('submit', async (event) => {
  event.preventDefault();
  const field = part<HTMLInputElement>('password');
  const body = JSON.stringify({ password: field.value, mode: query.get('mode') ?? 'view' });
  field.value = '';
  const { ticket, message } = await fetch(`${address}/login`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
  })
    .then((reply) => reply.json())
    .catch(() => ({ message: 'The server did not answer. Try again.' }));
  if (!ticket) return askPassword(message);
  storage()?.setItem(kept, ticket);
  open(ticket);
});

// The console frames this page, under its own name.
if (window !== top) document.querySelector('.brand')?.remove();

const ticket = storage()?.getItem(kept) ?? query.get('ticket');
if (ticket) open(ticket);
else askPassword();
