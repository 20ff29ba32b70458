import { HolmError } from '../errors.ts';
import { api } from './api.ts';
import { el, fill } from './dom.ts';

const REFUSED = 'The server does not take that token.';

export function signInForm(has_lapsed: boolean, onSignedIn: () => void): HTMLElement {
  const field = el('input', { type: 'password', required: true, autocomplete: 'off' });
  const fault = el(
    'p',
    { className: 'fault', role: 'alert' },
    has_lapsed && 'The server no longer takes your token.',
  );

  async function onsubmit(event: Event): Promise<void> {
    event.preventDefault();
    const bearer = field.value.trim();
    // Anything else cannot go in a header.
    if (!/^[ -~]+$/.test(bearer)) return fill(fault, REFUSED);
    await api.signIn(bearer).then(onSignedIn, (thrown) => {
      const { status, message } = HolmError.from(thrown);
      fill(fault, status === 401 ? REFUSED : message);
      field.select();
    });
  }

  requestAnimationFrame(() => field.focus());
  return el(
    'form',
    { className: 'panel sign-in', onsubmit },
    el('h1', {}, 'Sign in'),
    el(
      'p',
      'facts',
      "Enter the operator's token, a call token or an API key. It is kept until this tab closes.",
    ),
    el('label', {}, 'Token', field),
    fault,
    el('button', 'primary', 'Sign in'),
  );
}
