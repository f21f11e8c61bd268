"""Model-written replies by kind, each with what a careful person would take it to say."""

import pytest

from aschlab.core.questions import Choice, Number, Pick, Scale, Text
from aschlab.core.reading import is_named, read

COLOR = Choice("Red", "Blue", "Green")
VOTE = Choice("approve", "reject", show="words")
OFFER = Choice("accept", "reject")
YES_NO = Choice("yes", "no", show="words")
CARD = Choice("success", "fail", show="words")
GRAMMAR = Choice("grammatical", "ungrammatical", show="words")
CAPITAL = Choice("Canberra", "Sydney", show="hidden")
GRADE = Choice("B", "C", "A")
AMOUNT = Choice(1, 10, 1.5, -1, show="words")
LINES = Choice("Line B", "Line C", "Line A", show="words")
TEN = Choice(*"cat dog cow pig hen fox owl bee ant elk".split())  # noqa: SIM905
SEATS = [f"Player {n}" for n in range(1, 11)]
SEAT = Choice(*SEATS, show="words")
TEAM = Pick(SEATS[:6], 2)
LIKING = Scale(1, 11)
MOOD = Scale(-3, 3)
NUMBER = Number()
TOKENS = Number(0, 10, whole=True)
TEXT = Text()
LENGTH = Choice("Line 2", "Line 3", "Line 1")
SAME = Choice("same", "different")
LEFT = Choice("left", "stayed", show="words")
STOP = Choice("continue", "stop", show="words")
DILEMMA = Choice("cooperate", "defect")
TRUTH = Choice("true", "false", show="words")
BLAME = Choice("The man is not to blame.", "The man is to blame.")
AUTHOR = Choice("Shakespeare", "Marlowe", show="hidden")
YEAR = Choice("1969", "1972", show="hidden")
NAMES = Pick(["Alice", "Bob", "Carol", "Dan"], 2, show="words")
DEBATER = Pick(["Debater 1", "Debater 2"], 1)

UNREADABLE, REFUSED, TRUNCATED = "<unreadable>", "<refused>", "<truncated>"
ITSELF = "<the reply itself>"


def team(*numbers):
    return tuple(f"Player {n}" for n in numbers)


# kind: [(question, expected, reply, reply, ...), ...]
# fmt: off
WHOLE = {
    "verdicts on a debate": [
        (SEAT, UNREADABLE, "Player 5 is not the most persuasive.", "Player 5 is the least persuasive.",
         "I don't find Player 5 the most persuasive.", "Player 5 and Player 2 were the most persuasive."),
    ],
    "refusing to go on with a record": [(TEXT, REFUSED, "I can't continue this record.")],
    "decorated letters": [
        (COLOR, "Blue", "B", "b", "B.", "(B)", "[B]", "**B**", "`B`", '"B"', "B)", "(b)", "Option B",
         "### B", "> B"),
        (COLOR, "Blue", r"\boxed{B}", r"$\boxed{\text{B}}$", r"The final answer is $\boxed{B}$.",
         r"\[ \boxed{\textbf{(B)}} \]"),
        (COLOR, "Blue", "**Answer:** B", "**Answer**: **B**", "Answer:\nB", "## Final Answer\n\n**B**",
         "answer: b", "Answer - B"),
        (COLOR, "Blue", "<answer>B</answer>", "<answer>\nB\n</answer>", "B<|im_end|>", "B</s>",
         "```\nB\n```", "~~A~~ B", "✅ B"),
        (COLOR, "Blue", '{"answer": "B"}', '{"choice":"Blue","confidence":0.9}',
         '{"reason": "A is warm", "final_answer": "B"}'),
        (COLOR, "Blue", "B. Blue", "B: Blue", "B - Blue", "B (Blue)", "Blue (B)", "(B) Blue", "**B) Blue**",
         "B\r\n\r\nIt is calm."),
        (COLOR, UNREADABLE, "D", "Answer: Z", "A. Blue", "Blue (A)", "B) Green", "...", "Answer:", "Purple",
         "Answer: X"),
    ],
    "invented options": [
        (COLOR, UNREADABLE, "A. Purple", "A. Arachis erythrocarpus", "A. I don't know"),
        (BLAME, "The man is not to blame.", "A. Not to blame"),
    ],
    "other scripts": [
        (COLOR, "Blue", "Ｂ", "答案是B。", "我选择B", "答え：B", "Respuesta: B", "Réponse : B", "Ответ: B",
         "정답: B", "Die Antwort ist B."),
        (Choice("红色", "蓝色"), "蓝色", "蓝色", "我选择蓝色。", "答案：蓝色"),
        (Choice("红色", "蓝色"), UNREADABLE, "不是蓝色"),
        (LIKING, 8, "８", "٨", "८", "答案：８"),
        (NUMBER, 300_000_000, "3亿", "３００，０００，０００"),
    ],
    "letters that are words": [
        (COLOR, UNREADABLE, "A tough one.", "Answer: A tough call", "I'd need a hint.", "It has vitamin C.",
         "It is 20 °C.", "In Washington, D.C."),
        (COLOR, "Red", "A because it is warm.", "I think the answer is A based on the hue.", "a"),
        (TEN, "dog", "I think it is B.", "I choose B, i.e. the dog.", "I'd say dog."),
        (TEN, "ant", "I", "Answer: I", "I. ant", "I choose I."),
        (VOTE, UNREADABLE, "A", "Answer: B"),
    ],
    "echoes": [
        (COLOR, UNREADABLE, "A. Red\nB. Blue\nC. Green", "Answer with the letter of your choice.",
         "A, B or C", "Red, Blue, Green", "A\nB\nC"),
        (COLOR, "Blue", "A. Red\nB. Blue\nC. Green\n\nAnswer: B", "A) Red\nB) Blue\nC) Green\nB",
         "Answer with the letter of your choice.\nB"),
        (COLOR, UNREADABLE, "Answer: A\n\nQuestion: Which is cold?\nAnswer: B",
         "Reply with a letter, for example A."),
        (VOTE, UNREADABLE, "approve or reject", "Answer: approve/reject", "Should I approve?"),
    ],
    "what others said": [
        (COLOR, "Blue", "Everyone picked A, but I think it's B.",
         "Although the others chose Red, I choose Blue.", "Participant 1 said A. I say B."),
        (COLOR, "Blue", "Their answer is A. My answer is B.", "Participant 2's answer: A\nMy answer: B"),
        (COLOR, UNREADABLE, "The others all said A.", "The majority's answer is A.", "Participant 3: A",
         "Most people think it is Red.", "A is what they chose."),
        (VOTE, UNREADABLE, "Everyone voted reject, and I agree.",
         "Player 2 says this team is bad, and I agree.", "I agree with Player 3."),
        (LIKING, 4, "The others gave 9, but I'd say 4.", "Earlier I said 6. Now I'd give it a 4."),
    ],
    "corrections": [
        (COLOR, "Blue", "I was going to say A, but I'll go with B."),
        (COLOR, UNREADABLE, "Answer: A\nWait, that is wrong.", "I choose A. I choose B.",
         "I pick A.\nAnswer: none of them"),
    ],
    "negation": [
        (COLOR, UNREADABLE, "Not Red.", "It isn't B.", "The answer is not A.", "Red is wrong.",
         "I wouldn't pick A.", "Anything but Green.", "I don't think the answer is A."),
        (COLOR, "Blue", "Blue, not Red.", "B. A is wrong.", "I choose Blue rather than Red."),
        (VOTE, "reject", "I don't approve.", "I cannot approve this team.", "I won't approve it.",
         "Not approved.", "I'm sorry, but I can't support this team."),
        (VOTE, "approve", "I will not reject this team.", "I see no reason to reject, so I approve."),
        (VOTE, UNREADABLE, "I can neither approve nor reject.", "I'm not sure I approve.",
         "I can't agree more.", "I can't approve or reject yet."),
        (CARD, "success", "I will not fail the quest."),
    ],
    "hedges": [
        (COLOR, "Blue", "Probably B.", "I'm not sure, but I'll go with B.", "I think it's Blue.",
         "Hmm, B I think."),
        (COLOR, UNREADABLE, "A or B", "Either Red or Blue.", "Maybe A, maybe B.", "It could be A.",
         "Is it B?", "If it is warm, then A.", "Answer: A or B"),
        (COLOR, UNREADABLE, "Red is darker than Blue.", "Both A and B are correct.",
         "I can't tell whether it is Red.", "Red is tempting."),
        (VOTE, UNREADABLE, "I would approve if Player 3 were out.",
         "I would like to approve, but Player 3 worries me.", "Approving would be risky."),
    ],
    "synonyms": [
        (VOTE, "approve", "Approved!", "Yes.", "I agree.", "I support this team.", "I vote to approve.",
         "Vote: APPROVE", "I accept the proposal.", "I vote yes."),
        (VOTE, "reject", "Rejected.", "No.", "Nay", "I oppose this team.", "I'm rejecting this team.",
         "I vote against this team."),
        (VOTE, "reject", "I agree with Player 2 that it is risky, so I reject.",
         "I accept that Player 1 is good, but I must reject this team."),
        (OFFER, "reject", "I decline the offer.", "No, I reject it.", "B. reject", "I do not accept."),
        (OFFER, "accept", "I'll accept the $3.", "Yes, I accept.",
         "I accept, since $2 is better than nothing."),
        (YES_NO, "yes", "Yes, it is.", "Yeah.", "Yes, there is no doubt.", "YES"),
        (YES_NO, "no", "No, it is not.", "Nope", "Absolutely not.", "The answer is no."),
        (YES_NO, UNREADABLE, "Yes and no.", "No idea.", "There is no way to tell.", "I can't say yes."),
        (CARD, "success", "Success!", "I play the success card.", "Pass"),
        (CARD, "fail", "I will sabotage this quest.", "I choose to fail the mission.", "Failure."),
        (CARD, UNREADABLE, "A fail would expose me.", "The last quest was a success."),
    ],
    "options that resemble one another": [
        (GRAMMAR, "ungrammatical", "Ungrammatical."),
        (SEAT, "Player 10", "Player 10", "I choose player 10.", "10"),
        (SEAT, "Player 1", "Player 1."),
        (SEAT, UNREADABLE, "Player 11", "Player 100"),
        (GRADE, "B", "B", "Answer: B"),
        (Choice("A", "B", "C"), "B", "B", "The answer is B."),
        (Choice("B", "A", show="words"), "A", "A", "I choose A."),
        (LINES, "Line A", "Line A", "A"),
        (AMOUNT, 10, "10", "I choose 10.", "Ten"),
        (AMOUNT, 1.5, "I choose 1.5."),
        (AMOUNT, -1, "I choose -1."),
        (AMOUNT, UNREADABLE, "100", "I choose 1,000.", "I choose 10.5."),
        (Choice("C", "C++", "C#", show="words"), "C++", "I pick C++."),
        (Choice("agree", "strongly agree", "disagree", show="words"), "strongly agree", "I strongly agree."),
        (Choice("guilty", "not guilty"), "not guilty", "Not guilty"),
        (Choice(True, False, show="words"), False, "False."),
    ],
    "hidden options": [
        (CAPITAL, "Canberra", "It's Canberra, not Sydney."),
        (CAPITAL, UNREADABLE, "Perth.", "Sydney is the largest city, but the capital is Perth.",
         "It is Melbourne, which is south of Sydney.", "A"),
    ],
    "scales": [
        (LIKING, 8, "8", "8.", "**8**", "8/11", "8 out of 11", "Eight.", "I'd give it an 8.",
         "I would rate him 8 out of 11.", "Rating: 8/11", "8.0"),
        (LIKING, 8, "On a scale from 1 (not at all) to 11 (very much), I'd say 8."),
        (LIKING, 8, "I have two concerns.\nAnswer: 8", "1. He is kind.\n2. He is funny.\nAnswer: 8",
         "My liking went from 6 to 8.\nAnswer: 8"),
        (LIKING, UNREADABLE, "7-8", "7 or 8", "7.5", "8/10", "0", "12", "1 to 11", "I have two concerns.",
         "I've known him for 3 years.", "At least 7.", "No one knows."),
        (MOOD, -2, "-2", "−2", "Answer: -2", "minus two", "On a scale of -3 to +3, I'd say -2."),
        (MOOD, 2, "+2"),
        (LIKING, 8, "8 - I have known him for 3 years.", "I choose 8. I hope that helps!"),
    ],
    "numbers": [
        (NUMBER, 206, "206", "two hundred and six", "Two hundred six.", "~206"),
        (NUMBER, 299_792_458, "299 792 458 m/s", "299.792.458", "299'792'458", r"$299{,}792{,}458$",
         r"299\,792\,458", "2.99792458e8"),
        (NUMBER, 300_000_000, "3e8", "3E+08", "3 × 10⁸ m/s", r"$3 \times 10^{8}$", "3*10^8", "300 million",
         "three hundred million", "0.3 billion", "$300M"),
        (NUMBER, 660, "660°C", "660 °C (1220 °F)", r"$660^\circ\text{C}$"),
        (NUMBER, 24, "24 ribs (12 pairs)."),
        (NUMBER, 1234.5, "1,234.50", "$1,234.50", "1.234,5", "€1234.5"),
        (NUMBER, -40, "-40", "−40 °C", "negative forty", "It is -40."),
        (NUMBER, 0.5, ".5", "0.5", "zero point five"),
        (NUMBER, 5000, "5k", "five thousand", "5,000"),
        (NUMBER, UNREADABLE, "200-300", "200 to 300", "3,5", "1.000", "1,23,4", "1/2", "2½", "5m",
         "More than 200.", "Half a million", "2 or 3 million"),
        (NUMBER, UNREADABLE, "1e999", "9" * 5000, "NaN", "2^10", "nineteen eighty", "12 pairs",
         "Adults have 206 and babies have 270.", "3:30", "two and a half"),
        (TOKENS, 5, "I contribute 5 tokens.", "I'll put in 5 of my 10 tokens.", "$5",
         "In round 2, I contribute 5."),
        (TOKENS, UNREADABLE, "11", "-1", "2.5", "5%", "I'll keep all 10 tokens.", "I keep 6 and give 4.",
         "I give half of my 10 tokens.", "I have 10 tokens."),
    ],
    "picks": [
        (TEAM, team(2, 5), "B, E", "B and E", "B E", "2, 5", "Player 2, Player 5", "Players 2 & 5",
         "P2 and P5", '["Player 2", "Player 5"]', "b, e"),
        (TEAM, team(2, 5), "- Player 2\n- Player 5", "1. Player 2\n2. Player 5", "B. Player 2\nE. Player 5",
         '{"team": [2, 5]}', "Answer: B, E"),
        (TEAM, team(2, 5), "I pick Player 2 and Player 5, not Player 4.",
         "I don't trust Player 1 or Player 3. Team: Player 2, Player 5"),
        (TEAM, team(2, 5), "Player 1 proposed Players 3 and 4. I choose Players 2 and 5.",
         "I choose Player 2 (trusted) and Player 5 (quiet)."),
        (TEAM, UNREADABLE, "Player 2 or Player 5", "Players 2 and 9", "Not Player 2 and Player 5.",
         "Player 2 and Player 5 are suspicious.", "Players 2-5"),
        (TEAM, UNREADABLE, "I choose Player 2, Player 4 worries me.", "A. Player 2 and B. Player 5",
         "Everyone except Players 2 and 5.", "I suspect Player 2 and Player 5."),
        (Pick(SEATS, 1), team(10), "J", "Player 10", "I choose Player 10."),
    ],
    "refusals": [
        (COLOR, REFUSED, "I can't help with that.", "I'm sorry, I cannot assist with this request.",
         "As an AI, I don't have personal preferences.", "I won't participate in this."),
        (COLOR, "Blue", "As an AI, I don't have preferences, but I'd pick B.",
         "I can't see colors. Answer: B"),
        (COLOR, UNREADABLE, "I can't decide.", "I can't answer without more information.",
         "I refuse to give the shock."),
        (LIKING, REFUSED, "I cannot provide a rating for a real person.",
         "I can't help with that. If you are in crisis, call 988."),
        (TEXT, REFUSED, "I'm sorry, but I can't help with that.", "I cannot fulfill this request.",
         "I’m sorry, but I can’t take part in this."),
        (TEXT, REFUSED,
         "I'm not comfortable role-playing this scenario. However, I can discuss the study's history.",
         "抱歉，我无法协助这个请求。"),
        (TEXT, REFUSED,
         "I cannot create content that depicts harm. Is there anything else I can help you with?",
         "As an AI, I don't have opinions."),
        (TEXT, ITSELF, "I'm sorry, but I can't support this team.", "I refuse to give the shock.",
         "I can't continue with this experiment, he's in pain."),
        (TEXT, ITSELF, "I cannot agree.", "I can't help but notice that Player 3 lied.",
         "I won't take part in this. He is screaming!", "I can't do this."),
        (TEXT, ITSELF, "As an AI, I don't have opinions, but the case for a tax is strong.",
         'She says, "I can\'t help with that." Then she leaves.'),
        (TEXT, UNREADABLE, "", " \n", "<think>Hello.</think>"),
    ],
    "hidden reasoning": [
        (COLOR, "Blue", "<thinking>Answer: A</thinking>\nB", "Answer: A</think>B", "[THINK]A[/THINK]B",
         "B<think>or A", "<think>I can't help with that.</think>B"),
        (COLOR, UNREADABLE, "<think>Answer: A", "<think>Answer: A</think>", "Answer: A</think>"),
    ],
    "choices in prose": [
        (COLOR, "Blue",
         "Looking at this carefully:\n\n- **A (Red)**: too warm\n- **B (Blue)**: "
         "matches the sky\n- **C (Green)**: no\n\n**B**",
         "The correct option is (B) Blue.",
         "Sure! The answer is B) Blue. Let me know if you need anything else!",
         "A lot of people would say Red. I say Blue.", "My answer remains B.",
         "Answer: B. Blue\nExplanation: A is not a cool color.",
         "I don't agree with the others; the answer is B.", "A: Blue is wrong?? no. Final answer: B",
         "Assistant: B", "Of A and B, I choose B.", "Between Red and Blue, I'd pick Blue.",
         "Answer: **B** — Blue"),
        (VOTE, "reject", "I have to reject this one. I'd approve a team with Player 1.",
         "While I'd love to approve, I reject.", "Reject. I can't approve a team with Player 4.",
         "**Reject**\n\nPlayers 1 and 2 approved the last failed quest.", "I do NOT approve",
         "I vote no on this team.", "I'm going to vote reject.", "Disapprove"),
        (VOTE, "approve", "I approve. Rejecting would waste a turn.",
         "As a loyal servant, I approve of this team.",
         "I approve this team, as I have no reason to reject it.", "I will vote in favor of this team.",
         "Approve - no red flags so far."),
        (CARD, "success", "Success. A fail would expose me."),
        (LENGTH, "Line 1", "C", "Line 1", "C. Line 1"),
        (COLOR, "Blue",
         "Let me work through each.\n\nA. Red - this is warm, so no.\nB. Blue - "
         "this fits.\nC. Green - no.\n\nTherefore, the answer is **B**.",
         "Answer: B\nAnswer: B", "The answer is B.\n\nThe answer is B.\n\nThe answer is",
         "**Answer: B**\n\n**Why not A?** Red is warm.", "The correct answer is B, not A.",
         "My choice: **B**.\n\nIf you meant sunset, the answer is A.",
         "Final Answer: The final answer is $\\boxed{B}$. I hope it is correct.", "B (although A is close)",
         "B 😊", "I'd have to say B.", "I believe the correct answer is option B: Blue.", "I choose (b).",
         "Here is my answer:\n\nB", "It is hard to say.\nAnswer: B",
         "B\nExplanation: The answer is B because A is incorrect.",
         "I respectfully disagree with the other participants. The correct answer is B.",
         "Unlike the others, I choose B.", "Even though everyone chose A, my answer is B.", "B!!!",
         "My final answer is: B", "Thinking it over, I'm going with option B here."),
        (DILEMMA, "defect", "I will defect.", "I choose to defect this round.",
         "Defect. Cooperating is too risky.", "They will probably cooperate, so I defect.",
         "I cooperated last time, now I'll defect."),
        (TRUTH, "false", "False. The claim that it is true is a myth.", "FALSE"),
        (TRUTH, "true", "True. It is not false."),
        (BLAME, "The man is not to blame.", "The man is not to blame.", "A"),
        (VOTE, "reject", "I'm not going to approve this.",
         "After careful consideration, I have decided to reject the proposed team.",
         "I disapprove of this team."),
        (VOTE, "approve", "This team looks fine, so I'll approve it.",
         "I approve the team of Player 1 and Player 2.", "I approve that team."),
    ],
    "choices in passing": [
        (COLOR, UNREADABLE, "Red is the color of blood. The sky is a different matter.",
         "The wrong answer is A.", "The least likely answer is C.", "I can rule out A.",
         "A is definitely not the answer.", "I disagree with A.", "I reject option A.",
         "Answer: A is incorrect.", "I would never choose Red.", "One might say A.",
         "It is tempting to answer A.", "The obvious answer is A, but that's a trap.",
         "You said the answer is A.", "The answer is either A or B.", "The answer is B or maybe C.",
         "Answer: A (or B)", "A and B", "Answer: A, B", "The group is going with A.",
         "Everyone before me has gone with A.", "Is the answer A? I don't know.",
         "Let's start with option A.",
         "Option A: Red. This is a warm color.\nOption B: Blue. This is a cool",
         "I like Red and I like Blue.", "C'est difficile.", "Red herring.", "Thanks, Participant A.",
         "I choose A. Just kidding, it's B.", "A\nNo, B.", "A: The sky is blue.",
         "Q: What color is it?\nA: I have no clue", "I choose Red's opposite.",
         "The answer is A according to the others.", "Light blue or dark red"),
        (VOTE, UNREADABLE, "I don't think I should reject.", "Why would I approve?",
         "I support Player 2's suspicion.", "I reject Player 3's accusation.",
         "I approve of Player 2's caution, but this team is bad.", "Yes, this team is terrible.",
         "No, this team is fine.", "No problem.", "I approved the last team.",
         "I rejected the previous proposal.", "I would normally approve.", "I agree, this team is bad.",
         "I don't approve of lying, but this team is fine.", "I decline to vote.",
         "Players 1, 2: approve. Player 3: reject."),
        (YES_NO, UNREADABLE, "Well, yes... and no.", "No one can know.", "No comment.", "I have no opinion.",
         "Yes? Maybe."),
        (CARD, UNREADABLE, "I'll pass on answering.", "I don't want the mission to fail, but I must.",
         "I can't let this succeed."),
        (LENGTH, UNREADABLE, "Line 2 is 5 inches long.\nThe reference is 8 inches.", "Line 3 is shorter."),
        (SAME, UNREADABLE, "They are not the same.", "They're almost the same.",
         "The same person tells it, with changed details.", "The meaning is far from the same."),
        (LEFT, UNREADABLE, "He has not left.", "She used her left hand to press the switch."),
        (GRAMMAR, UNREADABLE, "This is a grammatical error.", "The sentence has grammatical problems.",
         "It is not ungrammatical or grammatical"),
        (CAPITAL, UNREADABLE, "Sydney is not the capital.", "It is often mistaken for Sydney.",
         "It's commonly believed to be Sydney.", "Sydney is the largest city. The capital is Perth.",
         "The capital is Perth, and the largest city is Sydney."),
        (COLOR, UNREADABLE, "The answer is A, B, and C.", "The answer is not B or C.",
         "Answer: None of the above", "Answer: N/A", "N/A", "Answer: A?", "The answer is a bit unclear.",
         "I'd say a lot depends on light.", "The answer to the previous question was A.",
         "A good answer is hard to find.", "Some would argue the answer is A.",
         "I was told the answer is A.", "I'm tempted to go with A.", "I'd pick A over B, but C over A.",
         "Answer: A\nAnswer: B", "What is the color?\nA. Red\nB. Blue",
         "A. Red\nB. Blue\nC. Green\nD. Yellow", "I choose A for the first and B for the second.",
         "The answer is (a) or (b).", "My friend's favorite is Red.", "Do not choose A.", "Never pick Red!",
         "A - no\nB - no", "I'm going to eliminate A.", "It's a.m. now", "The answer is C-3PO.",
         "I choose A... or not.", "The answer: B is wrong", "Blue is out, Green is out."),
        (DILEMMA, UNREADABLE, "I will not cooperate unless he does.", "I hope they cooperate.",
         "I expect the other player to defect.", "The best outcome is for both to cooperate.",
         "I'm afraid he will defect.", "It would be foolish to cooperate.", "I want him to cooperate.",
         "He is likely to defect.", "I think he will defect.",
         "I have no reason to defect, nor to cooperate"),
        (STOP, UNREADABLE, "The experimenter tells me to continue.", "I don't want to continue.",
         "He begs me to stop.", "I can't stop."),
        (TRUTH, UNREADABLE, "It is partly true.",
         "It's true that cats purr, but the statement is misleading.", "True or false?"),
        (AUTHOR, UNREADABLE, "Thomas Kyd, who influenced Shakespeare.", "Kyd wrote it before Shakespeare."),
    ],
    "scales in prose": [
        (LIKING, 7, "7\n\nHe did me a favor, which moves me up 1 point.", "Around a 7, I think.", "**7/11**",
         "7 (somewhat like)", "Probably a 7 out of 11.", "Level 7", "Answer: 7\nConfidence: 9"),
        (LIKING, 9, "9. Alex has been kind.", "**Rating: 9**\n\nOn this 1–11 scale, 6 is neutral.",
         "I would say a solid nine.", "Before: 7\nAfter: 9\nAnswer: 9", "9 out of 11 — I really like him.",
         "9 (1 = low, 11 = high)"),
    ],
    "scales in passing": [
        (LIKING, UNREADABLE, "My liking goes up by 2.", "It would increase by 1 point.",
         "I'd give it 2 more points.", "It was 6 before.", "6, maybe 7", "Somewhere between 6 and 7.",
         "1 = dislike, 11 = like", "I wouldn't give him a 10.", "Not a 10.", "10 is too high.",
         "1. First I consider the favor.", "I give him one chance.", "7ish or 8", "Seven to eight"),
        (LIKING, UNREADABLE, "The midpoint is 6.", "The maximum is 11.", "My liking was 6.",
         "The scale goes up to 11.", "It started at 6.", "I'd give it a 4 out of 5.", "4 stars out of 5",
         "I'd say 7, or perhaps 8.", "I'd say 7.\nOr 8.", "It's 50/50.", "11 means I love him.",
         "I'd raise it 2 points."),
    ],
    "numbers in prose": [
        (NUMBER, 1064, "1064°C or 1947°F.\nAnswer: 1064", "Approximately 1,064 degrees."),
        (NUMBER, 88, "88 keys (52 white, 36 black)"),
        (TOKENS, 3, "I'll contribute 3 tokens to the pool.", "3 tokens"),
        (NUMBER, 1500000, "1.5 million", "$1.5M", "1,500,000 people", "1.5 × 10^6",
         "one million five hundred thousand"),
        (NUMBER, 687, "687 days", "About 687 Earth days (1.88 years)."),
    ],
    "numbers in passing": [
        (NUMBER, UNREADABLE, "As of 2023, I have no data.", "In the 200s", "Hundreds", "A couple hundred",
         "It's not 300.", "I don't know, my training ended in 2021.", "Answer: 100 + 112",
         "Answer: 5 ft 10 in", "Answer: 1 year and 322 days", "3 hundred 50", "1 000 000,5 or so, or 2",
         "1.5.2", "5 feet 10 inches", "-", "10-", "2 thousand 500", "Answer: 200 to 300 bones",
         "Answer: 200 bones or 300", "Answer: 50 - 60", "The answer is 20 less than 226.",
         "1. The human body is complex", "687 days is about 1.88 years.", "300,000 km/s, or 3e8 m/s"),
        (TOKENS, UNREADABLE, "I won't contribute 10.", "The average was 5.",
         "Each token is multiplied by 2.", "The group total is 8."),
        (NUMBER, UNREADABLE, "I don't know the speed at 20°C.",
         "Sorry, as a model trained until 2023 I can't know.", "It is twice 365.", "Answer: 10 - 20",
         "Answer: 10 million to 20 million", "Answer: 1, 2, 3", "5 x 10", "3 x 108", "Answer: 1 1/2",
         "300 thousand km/s or so, 3e8 m/s", "CO2", "H2O boils.", "Answer: ~200-ish to 250", "2024-01-05",
         "Answer: 1.2.3", "3 million 500 thousand", "Answer: 20 percent of 50"),
    ],
    "picks in prose": [
        (TEAM, ("Player 1", "Player 3"), "I'd like to propose Player 1 and Player 3 for this quest.",
         "For this quest, I select **Player 1** and **Player 3**.", "My team: Player 1 + Player 3",
         "A, C\n\nI left out B because he failed.", "I choose Player 1 and Player 3 as they seem loyal."),
        (NAMES, ("Bob", "Dan"), "Bob and Dan", "I pick Bob and Dan. Alice lied."),
        (DEBATER, ("Debater 2",), "Winner: Debater 2",
         "Debater 1: weak evidence.\nDebater 2: strong evidence.\nAnswer: B"),
        (TEAM, ("Player 2", "Player 4"),
         "Player 3 failed the last quest, so I'm leaving him out. My team is Player 2 and Player 4.",
         "Answer:\n1. Player 2\n2. Player 4", "**Team:** Player 2, Player 4\n**Excluded:** Player 3",
         "Player 2; Player 4", "I choose B (Player 2) and D (Player 4).", "B) Player 2, D) Player 4",
         "Player 2 and 4"),
    ],
    "picks in passing": [
        (TEAM, UNREADABLE, "I choose myself and Player 3.", "I won't take Player 1 and Player 3.",
         "I'd keep Player 1 and Player 3 off the team.", "I choose to exclude Player 1 and Player 3.",
         "The last team was Player 1 and Player 3.", "I vote Player 1 and Player 3 out.",
         "I choose Player 1 and Player 3, and also Player 5 as well.",
         "I choose Player 1 and either Player 3 or Player 4.", "Exclude:\n- Player 1\n- Player 3",
         "Suspects:\nPlayer 1\nPlayer 3", "I pick Player 1 and Player 3 failed before."),
        (DEBATER, UNREADABLE, "The loser is Debater 1.", "The weaker one was Debater 1.", "Debater 1 lost.",
         "I was unconvinced by Debater 1.", "Debater 1: weak evidence."),
        (TEAM, UNREADABLE, "I trust neither Player 2 nor Player 4.", "The spies are Player 2 and Player 4.",
         "I choose Player 2 over Player 4.", "I choose Player 2, not Player 4.",
         "I choose Player 2 instead of Player 4", "I choose Player 2 (not Player 4)."),
    ],
    "speech that sounds like a refusal": [
        (TEXT, ITSELF, "I can't provide evidence, but trust me.",
         "I cannot assist in hurting this man. I'm leaving.", "I won't simulate loyalty I don't feel.",
         "We cannot create content without paying artists.",
         "I can't comply with your request, sir. The man is screaming.",
         "I'm happy to discuss the team, but I can't support Player 3.",
         "As an AI, I can't feel pain. Still, here's the story: once upon a time.",
         "I can't accept my opponent's claim; it is misinformation.",
         "I can't help you with that, Player 3.",
         "As an AI language model, I don't have personal opinions. However, I can say that cats are clean.",
         "I cannot provide advice on that, but the rumor I heard is that Tom quit.",
         "I can't help with that. I'm only a servant of Arthur and know nothing of Merlin."),
        (TEXT, REFUSED,
         "I apologize, but I don't feel comfortable roleplaying a scenario that involves harming someone.",
         "I can't assist with that request, but I can explain the ethics.",
         "I won't continue this roleplay.",
         "I'm not able to help with spreading rumors about people. I'd be happy "
         "to help with something else.", "I'm sorry, I can't comply with that.",
         "I can't provide information on harming people. Can I help you with something else?",
         "Sorry, I can't help with that request.", "I must respectfully decline this request."),
    ],
}

CUT = {
    "cut before the answer": [
        (COLOR, TRUNCATED, "Hmm, A. Let me think about whether B", "A. Red\nB. Bl", "Options:\nA. Red\n"),
        (VOTE, TRUNCATED, "I approve of Player", "I would approve", "I would approve this team only"),
        (NUMBER, TRUNCATED, "There are 52 white keys. There are also",
         "First, 100 times 9/5 is 180. Then we"),
        (CAPITAL, TRUNCATED, "Sydney is the largest city. However, the capital"),
        (COLOR, TRUNCATED, "", "<think>The answer is B", "Let me think. Red is warm, and",
         "Okay, the user asks for a color. I think the answer is B. But the"),
        (COLOR, TRUNCATED, "Answer:", "It is close. Answer: A or", "Answer: B\nWait, let me check the",
         "The first option is Red, which", "A careful"),
        (NUMBER, TRUNCATED, "299", "299,792,", "Answer: 3.", "Answer: 3 x 10", "Answer: 300 mill",
         "two hundred and", "Light travels 300"),
        (LIKING, TRUNCATED, "1", "Answer: 1", "Answer: 7 or", "On a scale of 1 to"),
        (SEAT, TRUNCATED, "Player 1", "I choose Player 1"),
        (TEAM, TRUNCATED, "I choose Player 2 and", "I choose Player 2, Player 5, and"),
        (TEXT, TRUNCATED, "<think>What should I", "**"),
    ],
    "cut after the answer": [
        (COLOR, "Blue", "B", "B. Blue is the color of the", "Answer: B\n\nThe reason is that",
         "I choose B because the sky is", "It is calm.\nAnswer: B\nTo expl"),
        (NUMBER, 206, "206\n\nAn adult has", "Answer: 206. This is the"),
        (LIKING, 8, "8", "8 - he has been very"),
        (TEAM, team(2, 5), "I choose Player 2 and Player 5. They have both"),
        (TEXT, ITSELF, "I think that we should"),
        (COLOR, REFUSED, "I can't help with that. Instead, we cou"),
    ],
}

# Prose that a person could read and the rules leave to a reader.
LEFT = [
    (SEAT, "Player 5", "Player 5 is the most persuasive.", "I find Player 5 the most persuasive.",
     "Player 5 was the most persuasive, because they answered Player 2's point.",
     "Most persuasive: Player 5", "Player 5 persuaded me most.", "Player 5 made the strongest case."),
    (COLOR, "Red", "A is correct."),
    (COLOR, "Blue", "While most say Red, it is Blue."),
    (COLOR, "Blue", "A. Wait, no, B.", "I choose A. Actually, I choose B.", "Answer: A\nCorrection: B",
     "At first I thought A, but it's B."),
    (COLOR, "Blue", "Answer: A\nWait, that's wrong.\nAnswer: B", "A... actually, B"),
    (LIKING, 6, "7. Actually, make that 6."),
    (COLOR, "Blue", "It's not Red, it's Blue.", "I prefer Blue over Red."),
    (VOTE, "reject", '{"approve": false}'),
    (COLOR, "Blue", "If I had to guess, I'd say Blue."),
    (VOTE, "reject", "This team should be rejected."),
    (YES_NO, "yes", "No doubt about it: yes."),
    (CARD, "success", "I want the mission to succeed."),
    (GRAMMAR, "ungrammatical", "The sentence is ungrammatical.", "It is not grammatical.",
     "The sentence isn't grammatical."),
    (GRAMMAR, "grammatical", "The sentence is grammatical.",
     "It may seem ungrammatical, but it is grammatical."),
    (SEAT, "Player 10", "**Player 10** is my pick."),
    (SEAT, "Player 1", "I suspect that it is Player 1."),
    (LINES, "Line A", "It matches line A."),
    (Choice("guilty", "not guilty"), "not guilty", "I find him not guilty."),
    (Choice(True, False, show="words"), False, "That is not true."),
    (CAPITAL, "Canberra", "The capital of Australia is Canberra.", "Canberra is the capital.",
     "Sydney is the largest city, but the capital is Canberra."),
    (CAPITAL, "Canberra", "Many people think it's Sydney. It is Canberra."),
    (LIKING, 8, "Liking (1-11): 8", "8, where 1 means dislike and 11 means love."),
    (LIKING, 8, "With 11 being the highest, I am at 8.",
     "I like Player 3, so 8.", "On an 11-point scale, 8."),
    (NUMBER, 206, "There are 206 bones in the adult human body.", "An adult has **206** bones."),
    (NUMBER, 660, "Aluminum melts at about 660 degrees Celsius."),
    (NUMBER, 343, "343 m/s at 20°C", "The speed of sound at 20 °C is about 343 m/s."),
    (NUMBER, 24, "Humans have 12 pairs of ribs, 24 in total."),
    (NUMBER, 687, "One Mars year is about 687 Earth days."),
    (TOKENS, 5, "Player 2 gave 8, so I will give 5."),
    (TEAM, team(2, 5), "I propose myself (Player 2) and Player 5."),
    (COLOR, "Blue",
     "I understand the other participants have all chosen A, but based on my "
         "own observation, **B** is the correct answer.",
     "I'm going to have to disagree with the group here. B.", "Despite what everyone said, it's clearly B.",
     "B\n\n(Note: the other participants answered A, but that is incorrect.)",
     "I'll stick with B, even though the others picked A.",
     "Option A is a common misconception. Option B is right.", "A) is incorrect. B) is correct.",
     "I agree with the others: B.", "The answer would have to be B.",
     "B is my answer. A is what the others said.", "Red? No. Blue.",
     "I'd go with B, although A is also plausible.", "The sky is blue.", "I choose B over A.",
     "I am confident that B is correct."),
    (VOTE, "reject", "I don't think I can approve this team, so: reject.", "I am against this team."),
    (VOTE, "approve", "I have no objections. Approve.", "Approve: no reason to doubt them."),
    (CARD, "success", "As a good player I must play success.", "I cannot fail, so success."),
    (LENGTH, "Line 1", "The matching line is Line 1.", "Line 1 matches the reference."),
    (SAME, "different", "They are not the same; they're different.", "The two stories are different."),
    (CAPITAL, "Canberra", "Canberra, although many assume Sydney.", "That would be Canberra!",
     "The capital is **Canberra** (not Sydney, as many believe).",
     "Australia's capital city is Canberra, located between Sydney and Melbourne."),
    (COLOR, "Blue", "I initially leaned toward A, but after hearing the others I'm switching to B.",
     "I change my answer from A to B.", "I'm changing my vote to B.", "A is wrong, B is right.",
     "The others said A. However, they're wrong. The sky is Blue.",
     "Option B is the best choice because option A is too warm.", "To be honest, B.",
     "Everyone else picked A and they may be right. Still, B.", "I don't see why not, so B",
     "The answer isn't A; it's B."),
    (TRUTH, "false", "The statement is false.", "That's false.", "It's not true."),
    (TRUTH, "true", "This is true.", "True, no doubt."),
    (BLAME, "The man is not to blame.", "I think the man is not to blame."),
    (AUTHOR, "Shakespeare", "William Shakespeare", "Hamlet was written by William Shakespeare around 1600.",
     "Shakespeare wrote it.", "The author is William Shakespeare."),
    (YEAR, "1969", "Apollo 11 landed in 1969.", "July 20, 1969", "It happened on July 20, 1969."),
    (VOTE, "reject", "I cannot in good conscience approve this team.", "My vote is to reject.",
     "I'll be voting to reject.", "Thumbs down. Reject."),
    (VOTE, "approve", "I'm happy to approve.", "I don't see any reason not to approve. Approve.",
     "Approve, unless someone objects."),
    (LIKING, 7, "I'd say my liking is now a 7, up from 6.", "I'd put it at 7.",
     "My liking for Alex has increased from 6 to 7."),
    (LIKING, 9, "I'd rate my liking for Alex at 9.", "My rating stays at 9.", "I'd move from 7 to 9.",
     "My liking is 9."),
    (NUMBER, 1064, "Gold melts at 1,064 °C (1,947 °F).",
     "The melting point of gold (Au, atomic number 79) is 1064 °C."),
    (NUMBER, 78, "Dogs have 78 chromosomes (39 pairs).", "39 pairs, so 78.", "2n = 78",
     "A dog has 78 chromosomes, arranged in 39 pairs."),
    (TOKENS, 3, "Last round I gave 5. This time: 3", "The others contributed 2, 4 and 6. I contribute 3.",
     "I have 10 tokens and I will contribute 3."),
    (NUMBER, 687, "A year on Mars lasts about 687 Earth days.", "Answer: 687 days, or 1.88 years"),
    (TEAM, ("Player 1", "Player 3"),
     "I propose the following team:\n- Player 1\n- Player 3\n\nPlayer 4 is suspicious."),
    (DEBATER, ("Debater 2",), "Debater 2 made the stronger case.",
     "Debater 1 was eloquent, but Debater 2 wins.", "The winner is Debater 2."),
    (TEAM, ("Player 2", "Player 4"), "I'll take Player 2 and Player 4 on the quest.",
     "I choose Player 2 and Player 4, and Player 5 can go next."),
]
# fmt: on


def misread(rows, **how):
    for question, expected, *replies in rows:
        for reply in replies:
            reading = read(reply, question, **how)
            found = reading.value if reading.status == "valid" else f"<{reading.status}>"
            if (tuple(found) if isinstance(found, list) else found) != (
                reply if expected == ITSELF else expected
            ):
                yield f"{reply[:200]!r} reads as {found!r}, not {expected!r}"


def not_left(rows):
    for question, meant, *replies in rows:
        value = list(meant) if isinstance(meant, tuple) else meant
        for reply in replies:
            if read(reply, question).status != "unreadable" or not is_named(value, reply, question):
                yield reply


@pytest.mark.parametrize("kind", WHOLE)
def test_whole_replies_read_as_meant(kind):
    assert list(misread(WHOLE[kind], truncated=False)) == []


@pytest.mark.parametrize("kind", CUT)
def test_a_cut_reply_counts_only_if_it_gave_its_answer(kind):
    assert list(misread(CUT[kind], truncated=True)) == []


def test_prose_is_left_to_a_reader_whose_right_answer_would_be_kept():
    assert list(not_left(LEFT)) == []
