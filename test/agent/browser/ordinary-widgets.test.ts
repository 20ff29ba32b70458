import { expect, test } from 'vitest';
import { bundle } from '../../support/bundle.ts';
import { sharedSite } from '../../support/site.ts';
import { CLICKS, refused, SOON } from './support.ts';

// Widgets as sites build them. Each test holds holm's result against what the page itself got.

const { open, putFile } = sharedSite();

const refOf = async (page, query) => `@${(await page.find(query)).elements[0].ref}`;

test('a virtual list that gives its rows to other records', async () => {
  const page =
    await open(`${CLICKS}<div id=pane style="height:150px;overflow:auto"><div id=rows style="height:30000px;position:relative"></div></div><script>
    rows.innerHTML = '<button style="position:absolute;height:30px"></button>'.repeat(5);
    (pane.onscroll = () => [...rows.children].forEach((row, at) => {
      const index = Math.floor(pane.scrollTop / 30) + at;
      row.style.top = index * 30 + 'px';
      row.textContent = 'Invoice ' + index;
    }))();</script>`);
  const second = await refOf(page, 'Invoice 2');
  await page.scroll({ query: '#pane', dy: 3000 });
  await refused(page.click(second, SOON), 'not_found', 'stale', 'Invoice 2');
  await page.click('Invoice 102');
  expect(await page.evaluate('clicks')).toEqual(['Invoice 102']);
});

test('a React list keyed by index, whose buttons pass to the next record', async () => {
  const script = await putFile(
    await bundle(`
      import { useState } from 'react';
      import { createRoot } from 'react-dom/client';
      function People() {
        const [names, setNames] = useState(['Ann', 'Bob', 'Cy', 'Di']);
        window.names = names;
        return <table><tbody>{names.map((name, at) => <tr key={at}><td>{name}</td>
          <td><button onClick={() => setNames(names.filter((each) => each !== name))}>Delete</button></td></tr>)}</tbody></table>;
      }
      createRoot(root).render(<People />);`),
    '/people.js',
  );
  const page = await open(`<div id=root></div><script src="${script}"></script>`);
  await page.waitFor('Delete');
  const [ann, bob] = (await page.snapshot()).elements.map(({ ref }) => `@${ref}`);
  await page.click(ann);
  await refused(page.click(ann), 'not_found', 'stale', 'Ann');
  await refused(page.click(bob), 'not_found', 'stale', 'Bob');
  await page.click(`@${(await page.snapshot()).elements[1].ref}`);
  expect(await page.evaluate('names')).toEqual(['Bob', 'Di']);
});

test('a table with the same button in each row', async () => {
  const page = await open(
    `${CLICKS}<table><tr><td>Ann<td><button id=a>Edit</button><tr><td>Bob<td><button id=b>Edit</button></table>`,
  );
  const { message } = await refused(page.click('Edit'), 'bad_request', 'Ann', 'Bob');
  await page.click(message.match(/@e\d+/g)[1]);
  expect(await page.evaluate('clicks')).toEqual(['b']);
});

test('a button whose own text and row change as it is used', async () => {
  const page =
    await open(`<ul><li>Tea <span id=count>0</span> <button onclick="count.textContent++">Add</button>
    <button onclick="textContent = textContent === 'Follow' ? 'Following' : 'Follow'">Follow</button><li>Milk</ul>`);
  const [add, follow] = (await page.snapshot()).elements.map(({ ref }) => `@${ref}`);
  for (const ref of [add, add, follow, follow, add]) await page.click(ref);
  expect(await page.evaluate('count.textContent')).toBe('3');
});

test('a table whose prices all change', async () => {
  const row = (name) => `<tr><td>${name}<td class=price>1<td><button id=${name}>Buy</button>`;
  const page = await open(`${CLICKS}<table>${['Gold', 'Tin', 'Zinc'].map(row).join('')}</table>`);
  const { ref } = (await page.snapshot()).elements[1];
  await page.evaluate(
    `document.querySelectorAll('.price').forEach((cell) => cell.textContent = Math.random())`,
  );
  await page.click(`@${ref}`);
  expect(await page.evaluate('clicks')).toEqual(['Tin']);
});

test('a menu in a portal, which opens at the press', async () => {
  const page =
    await open(`<button aria-haspopup=menu onpointerdown="menu.hidden = false; document.body.style.pointerEvents = 'none'">Account</button>
    <div id=menu role=menu hidden style="position:fixed;top:40px;pointer-events:auto"><div role=menuitem onpointerup="window.chose = true; menu.remove()">Sign out</div></div>`);
  await page.click('Account');
  await page.click('Sign out');
  expect(await page.evaluate('chose')).toBe(true);
});

test('a dropdown that opens at the press, under a backdrop', async () => {
  const page =
    await open(`<div id=age role=combobox aria-label=Age aria-haspopup=listbox tabindex=0 onmousedown="pop.hidden = false; ariaExpanded = true">Ten</div>
    <div id=pop hidden style="position:fixed;inset:0"><ul role=listbox style="background:#fff"
      onclick="age.textContent = event.target.textContent; pop.hidden = true; age.ariaExpanded = false"><li role=option>Ten<li role=option>Twenty</ul></div>`);
  await page.select('Age', 'Twenty');
  expect(await page.evaluate('age.textContent')).toBe('Twenty');
});

test('a typeahead that shows its choice beside a tiny input', async () => {
  const page =
    await open(`<label for=q>Owner</label><div style="display:grid;width:200px;border:1px solid" onmousedown="event.preventDefault(); q.focus(); show()">
    <div id=chosen style="grid-area:1/1">Select...</div><input id=q role=combobox aria-expanded=false aria-controls=list style="grid-area:1/1;width:2px;padding:0;border:0" oninput="show()"></div>
    <div id=list role=listbox onmousedown="event.preventDefault()" onclick="chosen.textContent = event.target.textContent; q.value = innerHTML = ''; q.ariaExpanded = false"></div>
    <script>function show() {
      q.ariaExpanded = true;
      fetch('?delay=200').then(() => list.innerHTML = (q.value ? ['Ann Lee', 'Ann Leeds', 'Zed'] : ['Zed']).filter((name) => name.startsWith(q.value)).map((name) => '<div role=option>' + name + '</div>').join(''));
    }</script>`);
  await page.select('Owner', 'Ann Lee');
  expect(await page.evaluate('chosen.textContent')).toBe('Ann Lee');
});

test('a typeahead whose option does not take', async () => {
  const page =
    await open(`<input id=q role=combobox aria-label=City aria-controls=offers oninput="offers.hidden = false" onblur="offers.hidden = true">
    <ul id=offers role=listbox hidden><li role=option onclick="window.city = textContent">Paris</ul>`);
  await refused(page.select('City', 'Paris'), 'failed');
  expect(await page.evaluate('window.city')).toBe(null);
});

test('a dropdown drawn over a hidden native one', async () => {
  const page = await open(`<label for=native>State</label>
    <select id=native aria-hidden=true tabindex=-1 style="position:absolute;width:1px;height:1px;clip:rect(0 0 0 0)" onchange="drawn.textContent = value"><option>Ohio<option>Utah</select>
    <span id=drawn role=combobox tabindex=0 onclick="list.hidden = false">Ohio</span>
    <ul id=list role=listbox hidden onclick="native.value = drawn.textContent = event.target.textContent; hidden = true"><li role=option>Ohio<li role=option>Utah</ul>`);
  await page.select('State', 'Utah');
  expect(await page.evaluate('[native.value, drawn.textContent]')).toEqual(['Utah', 'Utah']);
});

test('a long dropdown that draws only the options in view', async () => {
  const page =
    await open(`<button id=year role=combobox aria-label=Year aria-controls=list onclick="list.hidden = !list.hidden; draw()">2000</button>
    <div id=list role=listbox hidden style="height:100px;overflow:auto" onscroll="draw()" onclick="year.textContent = event.target.textContent; hidden = true">
    <div id=rows style="height:800px;position:relative"></div></div><script>function draw() {
      const first = Math.floor(list.scrollTop / 20);
      rows.innerHTML = [0, 1, 2, 3, 4].map((at) => '<div role=option style="position:absolute;top:' + (first + at) * 20 + 'px">' + (2000 + first + at) + '</div>').join('');
    }</script>`);
  await page.select('Year', '2031');
  expect(await page.evaluate('year.textContent')).toBe('2031');
});

test('a menu of two levels that opens under the pointer', async () => {
  const page =
    await open(`${CLICKS}<style>ul{margin:0;padding:0;width:120px;list-style:none}li{position:relative}li ul{display:none;position:absolute;left:100%;top:0}li:hover>ul{display:block}</style>
    <ul><li>Shop<ul><li>Men<li>Women<ul><li><a href=#a>Hats</a><li><a href=#b>Boots</a></ul></ul></ul>`);
  await refused(page.click('Boots', SOON), 'not_found');
  await page.hover('Shop');
  await page.hover('Women');
  await page.click('Boots');
  expect(await page.evaluate('clicks')).toEqual(['Boots']);
});

test('row actions that show under the pointer', async () => {
  const page = await open(
    `${CLICKS}<style>li button{opacity:0}li:hover button{opacity:1}</style><ul><li>Draft <button>Archive</button></ul>`,
  );
  await page.click('Archive');
  expect(await page.evaluate('clicks')).toEqual(['Archive']);
});

test('a carousel with clones at its ends', async () => {
  const slide = (id, name, hidden) =>
    `<div aria-hidden=${hidden} style="flex:0 0 300px"><button id=${id}>${name}</button></div>`;
  const page =
    await open(`${CLICKS}<div id=frame style="width:300px;overflow:hidden"><div style="display:flex;transform:translateX(-300px)">
    ${slide('a', 'Buy hats', true)}${slide('b', 'Buy boots', false)}${slide('c', 'Buy hats', true)}${slide('d', 'Buy boots', true)}</div></div>`);
  await page.click('Buy boots');
  await expect(page.click('Buy hats', SOON)).rejects.toThrow();
  expect(await page.evaluate('[clicks, frame.scrollLeft]')).toEqual([['b'], 0]);
});

test('slides that fade, one on top of the other', async () => {
  const page = await open(`${CLICKS}<div style="position:absolute"><a id=shown href=#a>Learn more</a></div>
    <div style="position:absolute;top:60px;opacity:0;pointer-events:none"><a id=faded href=#b>Learn more</a><p>Payment received</p></div>`);
  await page.click('Learn more');
  await refused(page.waitFor('Payment received', SOON), 'timeout');
  expect(await page.evaluate('clicks')).toEqual(['shown']);
});

test('accordions, native and animated', async () => {
  const page =
    await open(`${CLICKS}<details><summary>Returns</summary><button>Start a return</button></details>
    <button onclick="panel.style.gridTemplateRows = '1fr'">Shipping</button>
    <div id=panel style="display:grid;grid-template-rows:0fr;transition:.3s"><div style="overflow:hidden"><p style="height:200px"></p><button>Track</button></div></div>`);
  for (const query of ['Start a return', 'Track']) await refused(page.click(query, SOON), 'not_found');
  for (const query of ['Returns', 'Start a return', 'Shipping', 'Track']) await page.click(query);
  expect(await page.evaluate('clicks')).toEqual(['Returns', 'Start a return', 'Shipping', 'Track']);
});

test('stars that are radio buttons, drawn from right to left', async () => {
  const stars = [3, 2, 1].map(
    (n) => `<input type=radio name=stars id=s${n} value=${n}><label for=s${n} title="${n} stars"></label>`,
  );
  const page =
    await open(`<style>input{position:absolute;left:-9999px}label{float:right}label::before{content:'★';font-size:30px}</style>
    <form id=form style="width:120px">${stars.join('')}</form>`);
  await page.check('2 stars');
  expect(await page.evaluate('form.stars.value')).toBe('2');
});

test('a date picker over a read-only field', async () => {
  const page = await open(`<input id=day aria-label=Arrival readonly onclick="days.hidden = false">
    <table id=days hidden onclick="day.value = 'May ' + event.target.textContent; hidden = true"><tr><td>30<td>1<td>2<tr><td>12<td>21<td>30</table>`);
  await refused(page.fill('Arrival', 'May 2', SOON), 'failed', 'read-only');
  await page.click('Arrival');
  await refused(page.click('30'), 'bad_request');
  await page.click('2');
  expect(await page.evaluate('day.value')).toBe('May 2');
});

test('a toggle with no role, and one that is a pressed button', async () => {
  const page = await open(`<div class=toggle onclick="classList.toggle('on')">Dark mode</div>
    <button aria-pressed=false onclick="ariaPressed = ariaPressed !== 'true'">Bold</button>`);
  await refused(page.check('Dark mode'), 'bad_request', 'click');
  await page.check('Bold');
  expect(await page.evaluate(`document.querySelectorAll('.on, [aria-pressed=true]').length`)).toBe(1);
});

test('a checkbox and a field that are web components', async () => {
  const page =
    await open(`<x-check id=news><template shadowrootmode=open><label><input type=checkbox style="position:absolute;opacity:0;margin:0">
    <span style="display:inline-block;width:16px;height:16px;position:relative;background:#ccc"></span><slot></slot></label></template>Newsletter</x-check>
    <x-field id=who><template shadowrootmode=open><label for=i><slot></slot></label><input id=i></template>Full name</x-field>`);
  await page.check('Newsletter');
  await page.fill('Full name', 'Ann');
  expect(
    await page.evaluate(
      `[news.shadowRoot.querySelector('input').checked, who.shadowRoot.querySelector('input').value]`,
    ),
  ).toEqual([true, 'Ann']);
});

const SORTABLE = `<ul id=list style="user-select:none"><li style="height:40px">Alpha<li style="height:40px">Beta<li style="height:40px">Gamma</ul>`;
const ORDER = `[...list.children].map((each) => each.textContent).join()`;

test('a list that is sorted with the pointer', async () => {
  const page = await open(`${SORTABLE}<script>let held, from;
    list.onpointerdown = (e) => from = e;
    onpointermove = (e) => {
      if (from && !held) return void (Math.abs(e.y - from.y) > 8 && (held = from.target));
      const over = held && document.elementFromPoint(e.x, e.y).closest('li');
      if (over && over !== held) over.after(held);
    };
    onpointerup = () => held = from = undefined;</script>`);
  await page.drag('Alpha', 'Gamma');
  expect(await page.evaluate(ORDER)).toBe('Beta,Gamma,Alpha');
});

test('a list that is sorted only by its handles, and marks the row that was pressed', async () => {
  const page = await open(
    `${SORTABLE}<script>list.onpointerdown = (e) => e.target.className = 'active'</script>`,
  );
  expect((await page.drag('Alpha', 'Gamma')).notes?.join()).toMatch('where it was');
});

test('a chart of SVG shapes', async () => {
  const page =
    await open(`${CLICKS}<svg width=300 height=300><circle id=ring aria-label=Rent role=img cx=150 cy=150 r=100 fill=none stroke=red stroke-width=14 />
    <path id=line aria-label=Trend role=img d="M0 290 L300 290" stroke=blue stroke-width=6 /><path id=curve aria-label=Forecast role=img d="M0 0 Q20 37 290 30" fill=none stroke=green stroke-width=3 /><a href=#total><text id=total x=130 y=150>Total</text></a></svg>`);
  for (const query of ['Rent', 'Trend', 'Forecast', 'Total']) await page.click(query);
  expect(await page.evaluate('clicks')).toEqual(['ring', 'line', 'curve', 'total']);
});

test('an image map', async () => {
  const page =
    await open(`<img usemap=#m width=200 height=100 alt=Regions src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
    <map name=m><area alt=West href=#west coords="0,0,60,100"><area alt=East href=#east shape=circle coords="170,50,20"></map>`);
  expect((await page.click('East')).url).toMatch('#east');
});

test('a card that one link stretches over', async () => {
  const page = await open(`<style>a::after{content:'';position:absolute;inset:0}</style>
    <div style="position:relative;width:300px"><h3>Blue kettle</h3><p>Boils fast</p><a href=#kettle>Details</a></div>`);
  await page.click('Blue kettle', SOON).then(
    ({ url }) => expect(url).toMatch('#kettle'),
    ({ message }) => expect(message).toMatch('link "Details"'),
  );
});

test('a cell that becomes a field on a double click, and a cell again when it is left', async () => {
  const page =
    await open(`<div id=cell ondblclick="innerHTML = '<input aria-label=Price>'; firstChild.focus();
    firstChild.onblur = (e) => cell.textContent = e.target.value">9.99</div><button>Done</button>`);
  await page.click('9.99', { double: true });
  await page.fill('Price', '12.50');
  await page.click('Done');
  expect(await page.evaluate('cell.textContent')).toBe('12.50');
});
