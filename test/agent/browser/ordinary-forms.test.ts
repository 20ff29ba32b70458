import { expect, test } from 'vitest';
import { ORIGINS, sharedSite } from '../../support/site.ts';
import { refused, SOON } from './support.ts';

// Forms as sites build them. Each test holds holm's result against what the page itself got.

const { box, open, put, handle } = sharedSite();

const CODE_BOXES = [1, 2, 3, 4].map((at) => `<input aria-label="Digit ${at}" maxlength=1 size=1>`).join('');
const CODE = `[...document.querySelectorAll('input')].map((each) => each.value).join('')`;

test('code boxes that pass the focus on', async () => {
  const page = await open(
    `<div oninput="event.target.nextElementSibling?.focus()"
      onkeyup="event.key === 'Backspace' && event.target.previousElementSibling?.focus()">${CODE_BOXES}</div>`,
  );
  await refused(page.fill('Digit 1', '4821'), 'bad_request', 'at most 1');
  for (const [at, digit] of [...'4821'].entries()) await page.fill(`Digit ${at + 1}`, digit);
  await page.fill('Digit 2', '9');
  expect(await page.evaluate(CODE)).toBe('4921');
});

test('code boxes that take their digit from keydown', async () => {
  const page = await open(`<div onkeydown="if (/^\\d$/.test(event.key)) {
      event.preventDefault(); code += event.target.value = event.key; event.target.nextElementSibling?.focus();
    }">${CODE_BOXES}</div><script>code = ''</script>`);
  for (const [at, digit] of [...'4821'].entries()) await page.fill(`Digit ${at + 1}`, digit);
  expect(await page.evaluate('code')).toBe('4821');
});

test('a code field that submits itself at the last digit', async () => {
  const next = await put('<h1>Welcome</h1>');
  const page = await open(
    `<form action="${next}"><input name=code oninput="value.length === 6 && form.submit()"></form>`,
  );
  expect((await page.fill('code', '123456')).url).toBe(`${ORIGINS.main}${next}?code=123456`);
});

test('an amount that gets separators, and one that fills from the cents', async () => {
  const page =
    await open(`<input aria-label=Salary oninput="value = '$' + (+value.replace(/\\D/g, '')).toLocaleString('en')">
    <input aria-label=Tip oninput="value = (value.replace(/\\D/g, '') / 100).toFixed(2)">`);
  expect((await page.fill('Salary', '85000')).notes.join()).toMatch('$85,000');
  await refused(page.fill('Salary', '85.50'), 'failed', '$8,550');
  await refused(page.fill('Tip', '12'), 'failed', '0.12');
});

test('a field that drops a minus sign, and one that drops a slash', async () => {
  const page = await open(`<input aria-label=Adjustment oninput="value = value.replace(/\\D/g, '')">
    <input aria-label=Inches oninput="value = value.replace(/[^\\d]/g, '')">`);
  await refused(page.fill('Adjustment', '-50'), 'failed', 'holds "50"');
  await refused(page.fill('Inches', '1/2'), 'failed', 'holds "12"');
});

test('a phone mask that shows its slots, and works from keys', async () => {
  const page = await open(`<input id=phone><script>
    digits = '';
    const draw = () => { let at = 0; phone.value = '(___) ___-____'.replace(/_/g, () => digits[at++] ?? '_'); };
    phone.onfocus = phone.oninput = draw;
    phone.onkeydown = (e) => { if (/Backspace|Delete/.test(e.key)) { e.preventDefault(); digits = ''; draw(); } };
    phone.onkeypress = (e) => { e.preventDefault(); if (/\\d/.test(e.key)) digits += e.key; draw(); };</script>`);
  for (const number of ['5551234567', '2025550199']) {
    await page.fill('phone', number);
    expect(await page.evaluate('digits')).toBe(number);
  }
});

test('a bank number that is grouped and put in capitals', async () => {
  const page = await open(
    `<input id=iban oninput="value = value.replace(/ /g, '').toUpperCase().replace(/(.{4})(?=.)/g, '$1 ')">`,
  );
  expect((await page.fill('iban', 'GB82WEST12345698765432')).notes.join()).toMatch('GB82 WEST');
});

test('a quantity that is clamped when it is left', async () => {
  const next = await put('<h1>Basket</h1>');
  const page = await open(
    `<form action="${next}"><input name=quantity aria-label=Quantity value=1 onchange="value = Math.min(value, 10)"><button>Add</button></form>`,
  );
  await page.fill('Quantity', '25');
  const { url, notes } = await page.click('Add');
  expect(url).toMatch('quantity=10');
  expect(notes.join()).toMatch(/changed textbox "Quantity".* to "10"/);
});

test('a setting that is saved when it is left, and a message that is cleared when it is sent', async () => {
  const page = await open(
    `<input aria-label=Nickname onchange="window.saved = value"><input id=message><button onclick="message.value = ''">Send</button>`,
  );
  const results = [await page.fill('Nickname', 'Annie')];
  for (const text of ['Hello', 'Bye'])
    results.push(await page.fill('message', text), await page.click('Send'));
  expect(results.flatMap(({ notes }) => notes ?? [])).toEqual([]);
  expect(await page.evaluate('window.saved')).toBe('Annie');
});

/** The page undoes a fill once `done` is true. Either the fill fails, or the next action tells of it. */
async function expectUndoingTold(page, query, value) {
  const error = await page.fill(query, 'admin').then(
    () => undefined,
    ({ message }) => message,
  );
  await page.waitFor({ until: 'window.done' });
  expect(error ?? (await page.click('Save')).notes?.join()).toMatch(`"${value}"`);
}

test('debounced validation that puts the old value back', async () => {
  const page = await open(`<input id=handle value=ann
    oninput="clearTimeout(window.timer); timer = setTimeout(() => { value = 'ann'; window.done = true }, 300)"><button>Save</button>`);
  await expectUndoingTold(page, 'handle', 'ann');
});

test('an address field that forgets what was not picked from its list', async () => {
  const page = await open(`<input id=street role=combobox onblur="value = window.picked ?? ''"
    oninput="offers.hidden = false"><ul id=offers role=listbox hidden onmousedown="event.preventDefault()">
    <li role=option onclick="street.value = picked = textContent; offers.hidden = true">1 High Street</ul><input id=town>`);
  expect((await page.fill('street', '1 High')).notes?.join()).toMatch('select');
  await page.click('1 High Street');
  await page.fill('town', 'Leeds');
  expect(await page.evaluate('street.value')).toBe('1 High Street');
});

test('a search field that completes the text in place', async () => {
  const page = await open(`<input id=city oninput="if (event.data && 'Yorktown'.startsWith(value)) {
    const typed = value.length; value = 'Yorktown'; setSelectionRange(typed, 8); }">`);
  await page.fill('city', 'York').then(
    async () => expect(await page.evaluate('city.value')).toBe('York'),
    (error) => expect(error.message).toMatch('holds "Yorktown"'),
  );
});

test('a switch that turns on at once and back when the server refuses', async () => {
  const page = await open(`<label><input type=checkbox role=switch
    onchange="fetch('/save?status=403&delay=300').then(({ ok }) => ok || (checked = !checked))">Public</label>`);
  await refused(page.check('Public'), 'failed', 'not checked');
});

test('a switch that a slow server turns back', async () => {
  const page = await open(`<label><input type=checkbox
    onchange="fetch('/save?status=403&delay=2500').then(({ ok }) => ok || (checked = !checked))">Public</label>`);
  const said = await page.check('Public').then(
    ({ notes }) => notes.join(),
    ({ message }) => message,
  );
  expect(said).toMatch(/no answer|not checked/);
});

test('a to-do that leaves its list when it is ticked', async () => {
  const page =
    await open(`<ul onchange="done.push(event.target.parentNode.textContent); event.target.closest('li').remove()">
    <li><label><input type=checkbox>Milk</label><li><label><input type=checkbox>Eggs</label></ul><script>done = []</script>`);
  await page.check('Milk');
  expect(await page.evaluate('done')).toEqual(['Milk']);
});

test('a list that is drawn anew, in another order, when a box is ticked', async () => {
  const page = await open(`<div id=list></div><script>
    done = { Milk: false, Eggs: false, Tea: true };
    const draw = () => list.innerHTML = Object.keys(done).sort((a, b) => done[a] - done[b])
      .map((name) => '<p><label><input type=checkbox value=' + name + (done[name] ? ' checked>' : '>') + name + '</label>').join('');
    list.onchange = (e) => { if (e.target.value !== 'Eggs') done[e.target.value] = e.target.checked; draw(); };
    draw();</script>`);
  await page.check('Milk');
  await refused(page.check('Eggs'), 'failed', 'not checked');
  expect(await page.evaluate('done')).toEqual({ Milk: true, Eggs: false, Tea: true });
});

test.each(['li.remove()', 'draw()'])('to-dos with nameless boxes, which leave by %s', async (leave) => {
  const page = await open(`<ul id=todos>${'<li><input type=checkbox><span></span>'.repeat(4)}</ul><script>
    left = ['Milk', 'Eggs', 'Tea', 'Jam'];
    const draw = () => [...todos.children].forEach((li, at) => {
      if (!left[at]) return li.remove();
      li.firstChild.checked = false;
      li.lastChild.textContent = left[at];
    });
    todos.onchange = ({ target: { parentNode: li } }) => { left = left.filter((name) => name !== li.textContent); ${leave}; };
    draw();</script>`);
  const { notes } = await page.check(`@${(await page.snapshot()).elements[1].ref}`);
  expect(notes.join()).toMatch('left the page');
  expect(await page.evaluate('left')).toEqual(['Milk', 'Tea', 'Jam']);
});

test('a form whose errors all go at the first key', async () => {
  const names = ['Name', 'Town', 'Street'];
  const row = (name) =>
    `<div class=row><label>${name} <input></label><small>Please enter your ${name}</small></div>`;
  const page = await open(
    `<form oninput="for (const each of querySelectorAll('small')) each.remove()">${names.map(row).join('')}</form>`,
  );
  for (const { ref, label } of (await page.snapshot()).elements) await page.fill(`@${ref}`, label);
  expect(await page.evaluate(CODE)).toBe(names.join(''));
});

test('floating labels', async () => {
  const page =
    await open(`<style>p{position:relative}input{height:50px;width:300px}label{position:absolute;inset:0;width:300px}
    input:focus+label{transform:scale(.7) translateY(-20px);transition:.15s}</style>
    <p><input id=mail placeholder=" "><label for=mail>Email address</label><p><input id=pass type=password placeholder=" "><label for=pass>Password</label>`);
  await page.fill('Email address', 'a@b.example');
  await page.fill('Password', 'secret');
  expect(await page.evaluate('[mail.value, pass.value]')).toEqual(['a@b.example', 'secret']);
});

test.each([
  'position:absolute;left:-5000px',
  'opacity:0;position:absolute;height:0;width:0;z-index:-1',
  'position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)',
])('a trap for robots, hidden by %s', async (style) => {
  const page =
    await open(`<div aria-hidden=true style="${style}"><input id=trap name=email tabindex=-1><input id=site name=website tabindex=-1></div>
    <p style="margin-top:90px"><label>Your email <input id=real></label>`);
  await page.fill('email', 'a@b.example');
  await expect(page.fill('website', 'x', SOON)).rejects.toThrow();
  expect(await page.evaluate('[trap.value, site.value, real.value]')).toEqual(['', '', 'a@b.example']);
});

test('billing and shipping, with the same labels and one of them switched off', async () => {
  const page = await open(`<fieldset><legend>Shipping</legend><label>City <input id=a></label></fieldset>
    <fieldset id=billing disabled><legend><label><input type=checkbox onchange="billing.disabled = !checked">Bill elsewhere</label></legend>
    <label>City <input id=b></label></fieldset>`);
  await refused(page.fill('#b', 'Rome', SOON), 'failed', 'disabled');
  await page.check('Bill elsewhere');
  await refused(page.fill('City', 'Rome'), 'bad_request', 'Shipping', 'Bill elsewhere');
  expect(await page.evaluate('a.value + b.value')).toBe('');
});

test('a field that is read-only until it has the focus, to keep autofill out', async () => {
  const page = await open(`<input id=user readonly onfocus="readOnly = false">`);
  await page.fill('user', 'ann');
  expect(await page.evaluate('user.value')).toBe('ann');
});

test('a search box that hands over to one in an overlay', async () => {
  const page =
    await open(`<input id=fake placeholder="Search docs" onfocus="overlay.hidden = false; real.focus()">
    <div id=overlay hidden style="position:fixed;inset:0;background:#fff"><input id=real aria-label=Query></div>`);
  await refused(page.fill('Search docs', 'install'), 'failed', 'Query');
  expect(await page.evaluate('fake.value + real.value')).toBe('');
});

test('a form that is hydrated after it has been filled', async () => {
  const page = await open(`<div id=app><input id=user></div><button>Save</button>
    <script>oninput = () => setTimeout(() => { app.innerHTML = '<input id=user>'; window.done = true; }, 400)</script>`);
  await expectUndoingTold(page, 'user', '');
});

test('a dropdown whose options come when another is chosen', async () => {
  const page =
    await open(`<select id=country onchange="fetch('?delay=1400').then(() => region.innerHTML = '<option>Pick<option>Troms')">
    <option>Pick<option>Norway</select><select id=region><option>Loading</select>`);
  await page.select('country', 'Norway');
  await page.select('region', 'Troms');
  expect(await page.evaluate('region.value')).toBe('Troms');
});

test('a dropdown that sorts by loading another page', async () => {
  const next = await put('<h1>Sorted</h1>');
  const page = await open(
    `<select aria-label=Sort onchange="location = '${next}?by=' + value"><option>Name<option>Date<option>Size<option>Price</select>`,
  );
  expect((await page.select('Sort', 'Price')).url).toBe(`${ORIGINS.main}${next}?by=Price`);
});

test('a dropdown of actions that goes back to its prompt', async () => {
  const page = await open(`<select aria-label=Actions onchange="ran.push(value); selectedIndex = 0">
    <option>Actions<option>Delete<option>Archive</select><script>ran = []</script>`);
  await page.select('Actions', 'Archive').catch((error) => expect(error.message).toMatch('acted on it'));
  expect(await page.evaluate('ran')).toEqual(['Archive']);
});

test('a clear native dropdown over a styled one', async () => {
  const page = await open(`<div style="position:relative;width:120px"><span id=shown>Qty: 1</span>
    <select aria-label=Quantity style="position:absolute;inset:0;opacity:0" onchange="shown.textContent = 'Qty: ' + value"><option>1<option>2<option>3</select></div>`);
  await page.select('Quantity', '3');
  expect(await page.evaluate('shown.textContent')).toBe('Qty: 3');
});

test('a button that is busy after its first click', async () => {
  const page =
    await open(`<style>.busy{pointer-events:none;color:transparent}</style><script>orders = 0</script>
    <button onclick="orders++; className = 'busy'; ariaBusy = true">Order</button>
    <a class=disabled href=#next aria-disabled=true>Next</a>`);
  await page.click('Order');
  await refused(page.click('Order', SOON), 'failed');
  await refused(page.click('Next', SOON), 'failed', 'disabled');
  expect(await page.evaluate('[orders, location.hash]')).toEqual([1, '']);
});

test('a form whose hidden step has a required field', async () => {
  const page = await open(
    `<form onsubmit="window.sent = true"><div hidden><input name=vat required></div><button>Finish</button></form>`,
  );
  expect((await page.click('Finish')).notes.join()).toMatch('submits no form');
});

test('a form that the server turns down', async () => {
  const action = await handle((_request, response) => {
    response.writeHead(422, { 'content-type': 'text/html' }).end('<p>Name is taken');
  });
  const page = await open(`<form method=post action="${action}"><input type=submit value=Register></form>`);
  expect((await page.click('Register')).notes.join()).toMatch('422');
});

test('card fields in frames of another site', async () => {
  const field =
    await put(`<body style="margin:0"><input aria-label="Card number" style="width:100%;height:30px"
    oninput="value = value.replace(/\\D/g, '').replace(/(.{4})(?=.)/g, '$1 '); parent.postMessage(value, '*')">`);
  const page = await open(`<div style="height:1500px"></div><label>Card number</label>
    <div style="transform:scale(.8)"><iframe src="${ORIGINS.cross}${field}" style="height:36px;padding:12px;border:3px solid"></iframe></div>
    <script>onmessage = (e) => window.card = e.data</script>`);
  await page.fill('Card number', '4242424242424242');
  await expect.poll(() => page.evaluate('window.card')).toBe('4242 4242 4242 4242');
});

test('an editor in a frame, over a hidden textarea', async () => {
  const page = await open(`<label for=body>Message</label><textarea id=body hidden></textarea>
    <iframe title="Rich Text Area" srcdoc="<body contenteditable aria-label='Rich Text Area' oninput='parent.body.value = this.innerText'><p>Old</p>"></iframe>`);
  await expect(page.fill('Message', 'Hello', SOON)).rejects.toThrow();
  await page.fill('Rich Text Area', 'Hello');
  expect(await page.evaluate('body.value.trim()')).toBe('Hello');
});

test('an editor that takes keys through a tiny textarea', async () => {
  const page = await open(`<div style="position:relative;height:90px"><pre id=view>old </pre>
    <textarea aria-label=Source style="position:absolute;top:0;width:4px;height:14px;opacity:0" oninput="view.textContent += value; value = ''"></textarea></div>`);
  await refused(page.fill('Source', 'new', SOON), 'failed', 'holds ""');
  expect(await page.evaluate('view.textContent')).toBe('old new');
});

test('a tag field that turns text into a chip at a comma', async () => {
  const page = await open(`<span id=chips></span><input aria-label=Tags
    oninput="const parts = value.split(','); value = parts.pop(); for (const part of parts) chips.append(part + ';')">`);
  await refused(page.fill('Tags', 'red,blue'), 'failed', 'holds "blue"');
  expect(await page.evaluate('chips.textContent')).toBe('red;');
});

test('a drop zone with a hidden input, which turns down a kind of file', async () => {
  await box().files.write('notes.txt', 'notes');
  const page = await open(`<div style="padding:40px" onclick="pick.click()">Drop files here
    <input id=pick type=file hidden onclick="event.stopPropagation()" onchange="window.got = files[0].name"></div>
    <label>Avatar <input id=avatar type=file accept="image/*"></label>`);
  await page.upload('Drop files here', 'notes.txt');
  expect(await page.evaluate('got')).toBe('notes.txt');
  const said = await page.upload('Avatar', 'notes.txt').then(
    ({ notes }) => notes.join(),
    ({ message }) => message,
  );
  expect(said).toMatch('image/*');
});
