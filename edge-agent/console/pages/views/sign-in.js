import { forgetToken, hasToken, setToken } from "../api.js";
import { h } from "../dom.js";
import { banner } from "../parts/layout.js";

/** Shown in place of any view while the agent wants a token. */
export function signIn(onToken) {
  const wasRefused = hasToken();
  forgetToken();
  const submit = (event) => {
    event.preventDefault();
    setToken(event.target.elements.token.value.trim());
    event.target.reset();
    onToken();
  };
  const field = {
    name: "token",
    type: "password",
    required: true,
    // A header can carry nothing else.
    pattern: "[ -~]+",
    autocomplete: "current-password",
    "aria-label": "Token",
    placeholder: "Token",
  };
  return h(
    "form.card.sign-in",
    { onsubmit: submit },
    h("h1", "Sign in"),
    h("p.muted", "Enter the site's read token. This tab keeps it until you close it."),
    h("input", field),
    h("button.primary", "Sign in"),
    wasRefused && banner("bad", "The agent did not accept that token."),
  );
}
