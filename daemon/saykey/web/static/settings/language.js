// The languages: the one that is spoken, and the one that is typed.

import { SEE_MODELS } from "../message.js";
import { choice } from "./controls.js";

export const namedLanguages = ({ languages }) => Object.entries(languages ?? {}).sort((a, b) => a[1].localeCompare(b[1]));
export const languageChoices = (state) => [["system", "System language first"], ["auto", "Detect any language"], ...namedLanguages(state)];
export const targetChoices = ({ models }) => [["none", "Don't translate"], ...Object.entries(models?.targets ?? {})];
export const languageName = ({ languages }, code) => languages?.[code] ?? code;

function languageWarning(state) {
  const usable = state.models.models.filter(({ bytes, in_use }) => bytes !== null || in_use);
  const lacking = state.needs?.languages.find((code) => !usable.some(({ languages }) => languages.includes(code)));
  return usable.length && lacking && `No installed model knows ${languageName(state, lacking)}. ${SEE_MODELS}`;
}

export const language = () =>
  choice("language", "Language", "The one that you speak. Naming it is quicker and surer than detecting it.", languageChoices)
    .warnWhen(languageWarning);

export const target = () =>
  choice("translation.to", "Translate into", "Speak one language and type another. Each pair is a download of about 300 MB.", targetChoices)
    .warnWhen(({ models }) => {
      const translators = models.add_ons.filter(({ kind }) => kind === "translator");
      const missing = translators.some(({ name, installed, download }) => name && !installed && !download);
      return translators.find(({ error }) => error)?.error ?? (missing && `The translator is not installed. ${SEE_MODELS}`);
    });
