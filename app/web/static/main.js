import { api, showError } from "./page.js";

try {
  const offers = await api("start");
  const { start } = await import(`./${offers.mode}.js`);
  await start(offers);
} catch (error) {
  showError(error);
}
