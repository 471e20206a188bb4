import { render } from "preact";
import { App } from "./app";
import { followStudy } from "./server";
import { keepFocus } from "./ui/focus";

followStudy();
keepFocus();
render(<App />, document.body);
