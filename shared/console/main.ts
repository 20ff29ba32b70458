import { messageOf } from '../errors.ts';
import { currentAddress, linkTo } from './address.ts';
import { api, poll } from './api.ts';
import { boxList } from './box-list.ts';
import { BoxPage } from './box-page.ts';
import { brand, button, el, fill } from './dom.ts';
import { toast } from './prompts.ts';
import { Roster } from './roster.ts';
import { signInForm } from './sign-in.ts';

// holmd's console. A visit lasts from a sign-in to a sign-out, and nothing that it has read outlives it.

const ROSTER_EVERY_MS = 2000;

const main = el('main', 'fills');
const trouble = el('span', { className: 'fault', role: 'status' });
const sign_out = button('Sign out', () => askToSignIn(false), 'end');
let visit = new AbortController();

function begin(): void {
  visit = new AbortController();
  const { signal } = visit;
  const roster = new Roster();
  sign_out.hidden = !api.has_bearer;
  roster.addEventListener('change', () => followAddress(roster, signal), { once: true, signal });
  void poll(ROSTER_EVERY_MS, signal, async () => {
    const fault = await roster.refresh().then(() => undefined, messageOf);
    if (!signal.aborted) fill(trouble, fault);
  });
}

function followAddress(roster: Roster, signal: AbortSignal): void {
  let [view, page]: [AbortController, BoxPage?] = [new AbortController()];
  function show(): void {
    const address = currentAddress();
    document.title = `${address.box ?? 'Boxes'} · holm`;
    if (!page || page.id !== address.box) {
      view.abort();
      view = new AbortController();
      page = address.box === undefined ? undefined : new BoxPage(address.box, roster, view.signal);
      fill(main, page?.element ?? boxList(roster, view.signal));
    }
    page?.show(address);
  }
  show();
  addEventListener('hashchange', show, { signal });
  signal.addEventListener('abort', () => view.abort());
}

function askToSignIn(has_lapsed: boolean): void {
  if (visit.signal.aborted) return;
  visit.abort();
  api.signOut();
  sign_out.hidden = true;
  document.title = 'Sign in · holm';
  for (const each of [trouble, toast]) fill(each);
  document.querySelector('dialog')?.close();
  fill(main, signInForm(has_lapsed, begin));
}

api.onUnauthorized = () => askToSignIn(api.has_bearer);
const home = el('a', { href: linkTo({}), ariaLabel: 'All boxes' }, brand());
document.body.append(el('header', 'bar', home, trouble, sign_out), main, toast);
begin();
