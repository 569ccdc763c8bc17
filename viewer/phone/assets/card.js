// A question with a button for each answer. The session's page and the list both show these.
import { make, onTap } from "./dom.js";
import { newKey, post, Refusal } from "./outbox.js";

/** A card takes no tap for this long, since one that was under way was meant for what stood there before. */
const ARM_MS = 500;

/**
 * Is the same for two summaries whose cards are.
 * @param {Summary} summary
 */
export function cardIdentity({ id, question_id: questionId, question, choices }) {
  return JSON.stringify([id, questionId, question, choices]);
}

/**
 * @param {Summary} summary
 * @param {string} path of the session's page
 * @param {(problem: string) => void} onDone the problem is "" once the answer has arrived
 */
export function drawCard({ question = "", question_id: questionId, choices = [] }, path, onDone) {
  const buttons = choices.map((choice) => make("button", "", choice));
  const group = make("fieldset", "choices", ...buttons);
  group.disabled = true;
  setTimeout(() => (group.disabled = false), ARM_MS);
  buttons.forEach((button, choice) => {
    let key = newKey();
    onTap(button, async () => {
      group.disabled = true;
      try {
        await post(`${path}/answer`, { key, question: questionId, choice });
        onDone("");
      } catch (error) {
        if (error instanceof Refusal) key = newKey();
        onDone(error instanceof Refusal ? `Not answered: ${error.message}.` : "Your answer may not have arrived.");
      }
      setTimeout(() => (group.disabled = false), 4 * ARM_MS); // if the card still stands by then
    });
  });
  return make("div", "card", make("p", "", question), group);
}
