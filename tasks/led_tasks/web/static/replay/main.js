// The page of `led replay`: one episode.

import { readAddress, replaceAddress } from "led/common/address.js";
import { pageData } from "led/common/dom.js";
import { EpisodeView } from "led/replay/episode.js";

const data = pageData();
const view = new EpisodeView(document.querySelector("main"), data, ({ round }) => {
  replaceAddress({ round });
  show();
});

function show() {
  view.show(data.episodes[0], data.title, { round: Number(readAddress().round) });
}

addEventListener("hashchange", show);
show();
