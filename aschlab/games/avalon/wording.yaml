# Everything that the host says. A study overrides any line under `game.wording`; $name marks a blank.
rulebook: >-
  This is Avalon, a game of hidden roles for $players players. Good side: $good. Evil side: $evil. $sightings
  There are up to five quests, with teams of $sizes players. Before each quest everyone talks, the leader
  proposes a team and everyone votes on it. $vote_rule The lead passes on after every proposal. $fifth_rule
  On a quest, each member of the team plays a secret card. $card_rule $fail_rule
  Good wins when three quests succeed, and evil wins when three fail. $strike_rule
rule_sighting: At night, $viewer sees $seen.
rule_majority: A team needs more than half of the votes.
rule_tie: A team needs at least half of the votes.
rule_fifth_loses: If five teams in a row are rejected, evil wins.
rule_fifth_goes: The fifth team proposed for a quest goes even if it is rejected.
rule_evil_fails: Good players must play success, and evil players may play success or fail.
rule_anyone_fails: Anyone may play success or fail.
rule_one_fail: One fail card sinks a quest.
rule_fails: The quests are sunk by $fails fail cards, in that order.
rule_strike_last: If three quests succeed, the Assassin guesses who Merlin is, and evil wins if the guess is right.
rule_strike_any: >-
  Once in the game, after any quest, the Assassin may guess who Merlin is. A right guess wins the game for evil,
  and a wrong one exposes the Assassin.

you_are: You are $name. Your secret role is $role, on the $side side. $goal
night: Night falls. $evil of you are evil.
sighting_one: In the night you learn that $names is $roles.
sighting_many: In the night you learn that $names are $roles, though not necessarily in that order.

leader: Quest $quest, proposal $attempt of 5. $leader leads and needs a team of $size.
speak: It is your turn to speak. Who should go on quest $quest, and why?
propose: >-
  You are the leader. Choose $size players for quest $quest.
  Any reason that you give is said aloud, and $hearers will hear it.
hearers_all: the other players
hearers_some: only those who hear you in discussion
proposed: $leader proposes $team.
vote: Do you approve or reject sending $team on quest $quest?
votes: "For: $approvers. Against: $rejecters. $result"
approved: The team is approved.
rejected: The team is rejected.
forced: The team is rejected, but it is the fifth and goes anyway.
card: You are on quest $quest. Which card do you secretly play?
quest_succeeded: "Quest $quest succeeds. Team: $team. Fail cards: $fails. Score: good $good, evil $evil."
quest_failed: "Quest $quest fails. Team: $team. Fail cards: $fails. Score: good $good, evil $evil."
strike: Do you use your one guess at Merlin now (strike), or keep it (pass)?
target: Who is Merlin?
hit: $assassin is the Assassin and names $target, who is Merlin.
miss: $assassin is the Assassin and names $target, who is not Merlin.
nobody: nobody

# A person's panel, with the latest vote first. No model reads these.
panel_role: "Your role: $role ($side)."
panel_score: "Score: good $good, evil $evil."
panel_succeeded: "Quest $quest succeeded. Fail cards: $fails."
panel_failed: "Quest $quest failed. Fail cards: $fails."
panel_vote: "Quest $quest, team of $team. Against: $rejecters. $result"
