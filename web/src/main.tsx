import { render } from "preact";
import { App } from "./app";
import { followStudy } from "./server";

followStudy();
render(<App />, document.body);
