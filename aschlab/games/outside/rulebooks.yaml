# OpenSpiel states no rules. These are filled from a game's parameters.
kuhn_poker: >-
  The deck has one card of each number from 0 to {players}. Each player puts 1 chip in the pot and gets one card. In
  turn, each may pass or bet 1 chip. After a bet, each other player may bet too, to call, or pass, to fold. The
  highest card still in takes the pot. You see your card, and then the moves so far: p for a pass and b for a bet.
liars_dice: >-
  Each player rolls {numdice} hidden dice with {dice_sides} sides. The bid Q-F claims that at least Q of all the dice
  show the face F, where a {dice_sides} counts as any face. In turn, each bids higher or calls Liar. A false bid loses
  when it is called, and a true one wins. You see your dice, and then the bids.
bargaining: >-
  Two players divide a pool of items, on which each puts private values. An offer names what its maker keeps, and the
  other gets the rest. In turn, each makes an offer or agrees to the last one. You score the value of your items. With
  no agreement in {max_turns} turns, both score 0.
negotiation: >-
  Two players divide a pool of items. Your util vec gives your private value of each kind. A proposal names what its
  maker keeps, and the other gets the rest. In turn, each proposes or agrees to the last proposal, and may then utter
  symbols that have no set meaning. You score the value of your items. With no agreement within the steps allowed,
  both score 0.
sheriff: >-
  Player 0, a smuggler, secretly loads up to {max_items} illegal items. Then, {num_rounds} times, the smuggler names a
  bribe and Player 1, the sheriff, says whether they will inspect. Only the last time counts. With no inspection, the
  smuggler earns {item_value:g} an item and pays the bribe. With one, the smuggler pays the sheriff {item_penalty:g}
  an item, or is paid {sheriff_penalty:g} by the sheriff if there is none.
first_sealed_auction: >-
  One lot is sold. Each player is told its private value of the lot, from 1 to {max_value}, and makes one sealed bid.
  The highest bidder, by lot in a tie, scores the value less the bid. The others score 0.
social_deduction: >-
  Of {players} players, {imposters} are secretly imposters. Each round, innocents get a private signal that may be
  wrong, everyone sends one message, and all vote on whom to put out. The innocents win by putting the imposters out,
  and the imposters by lasting.
