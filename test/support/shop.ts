/** A page with one of every kind of control. `seen` records what the pointer did. */
const SHOP = `<title>Shop</title><h1>Checkout</h1>
<form onsubmit="event.preventDefault(); pay()">
  <label>Email <input name=email></label>
  <label>Country <select name=country><option>France<option value=uk>United Kingdom</select></label>
  <label><input type=checkbox name=agree> I agree</label>
  <button type=button onclick="more.hidden = false">More</button>
  <label id=more hidden>Coupon <input></label>
  <label>Attachment <input type=file name=file multiple></label>
  <label>Toppings <select name=toppings multiple><option>Olives<option>Basil<option>Ham</select></label>
  <button>Submit</button>
</form>
<button id=now disabled>Pay now</button><p class=spinner hidden>…</p><p id=said></p>
<a href=/other>Read more</a> <a href=/data.json download=report.json>Export</a>
<button onclick="said.textContent = confirm('Sure?')">Delete</button>
<button onclick="said.textContent = prompt('Name?')">Rename</button>
<button onclick="alert('Hello')">Greet</button>
<p id=card draggable=true onmouseover="seen.push('over')" ondblclick="seen.push('double')"
  oncontextmenu="seen.push('menu'); return false">Card</p>
<p id=bin ondragover="return false" ondrop="seen.push('drop'); return false">Bin</p>
<div style="height: 4500px"></div><p id=end>The end</p>
<script>
  const seen = [];
  const spinner = document.querySelector('.spinner');
  async function pay() {
    spinner.hidden = false;
    await (await fetch('/data.json?delay=300')).json();
    await fetch('/absent');
    spinner.hidden = true;
    now.disabled = false;
    said.textContent = 'Order confirmed. Payment failed.';
    history.pushState(null, '', '/done');
  }
  console.log('opened');
  console.error('broken');
</script>`;

/** Serves /shop, and what it links to. */
export async function serveShop(site) {
  await site.put(SHOP, '/shop');
  await site.put('<title>Other</title><p>Another page</p>', '/other');
  await site.putFile('{"total": 42}', '/data.json');
}

export const isJpeg = (bytes) => bytes[0] === 0xff && bytes[1] === 0xd8;
