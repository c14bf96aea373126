// The browsers that the tests run in, and fingers on their screens. `TEST_BROWSER` chooses one.
//
// Playwright taps with one finger only, and in a stock Firefox not at all. So touches are sent in
// each browser's own protocol, and pass through its handling of input as those of a screen do.

import { chromium, firefox } from "playwright-core";

/** What stands behind one of Playwright's objects. */
const internal = (object) => object._connection.toImpl(object);

const BROWSERS = {
  chromium: {
    launch: () => chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" }),

    async touchscreen(page) {
      const session = await page.context().newCDPSession(page);
      const types = { down: "touchStart", move: "touchMove", up: "touchEnd" };
      const fingers = new Map();
      return (action, id, [x, y]) => {
        fingers.set(id, { id, x, y });
        const touchPoints = action === "up" ? [fingers.get(id)] : [...fingers.values()];
        if (action === "up") fingers.delete(id);
        return session.send("Input.dispatchTouchEvent", { type: types[action], touchPoints });
      };
    },
  },

  firefox: {
    async launch() {
      const browser = await firefox.launch({
        channel: "moz-firefox",
        executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr",
        firefoxUserPrefs: { "dom.w3c_touch_events.enabled": 1 },
      });
      // Playwright always sets a colour scheme, by a command that Debian's Firefox lacks.
      const session = internal(browser)._browserSession;
      const send = session.send.bind(session);
      session.send = async (method, parameters) =>
        method === "emulation.setMediaFeaturesOverride" ? {} : send(method, parameters);
      return browser;
    },

    async touchscreen(page) {
      // Firefox allows one session of WebDriver BiDi, so Playwright's has to serve.
      const session = internal(page).delegate._session;
      return (action, id, [x, y]) => {
        const move = { type: "pointerMove", x, y };
        const actions = {
          down: [move, { type: "pointerDown", button: 0 }],
          move: [move],
          up: [{ type: "pointerUp", button: 0 }],
        }[action];
        const finger = { type: "pointer", id: `finger${id}`, parameters: { pointerType: "touch" } };
        const request = { context: session.sessionId, actions: [{ ...finger, actions }] };
        return session.send("input.performActions", request);
      };
    },
  },
};

const name = process.env.TEST_BROWSER ?? "chromium";
if (!(name in BROWSERS)) throw new Error(`set TEST_BROWSER to chromium or firefox`);

/**
 * `touchscreen` gives a function of "down", "move" or "up", a finger's number, and a pixel.
 * @type {typeof BROWSERS.chromium}
 */
export const { launch, touchscreen } = BROWSERS[name];
