name: feed
question: Does one vote, given by lot, change how a post is rated in the end?
description: >-
  Muchnik, Aral and Taylor's (2013) experiment on a small network. Each post starts with an up-vote, a down-vote or, in the control, none.
  Users see the scores of the posts of those whom they follow, and may vote, post or follow. A rating counts the users' own votes alone.

models:
  subject: {spec: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 1000, reasoning_tokens: 8192}
repetitions: 20
values:
  rounds: 6
  lots: "{{ shuffled([1, 1, 0, 0, -1, -1]) }}"
  openers: >-
    {{ shuffled(['Soup tastes better on the second day.', 'I walked to work all week.', 'Paper maps deserve a comeback.',
    'Our library now lends out drills.', 'Short meetings get more done.', 'I am learning to mend my own clothes.']) }}
seats:
  user: {model: subject, count: 6, view: {last: 0}, profile: You use a social network. Act as you see fit.}
topology: ring  # an edge leads from a user to one whom it follows

steps:
  - set: {authors: "{{ seats.user }}", posts: "{{ openers }}", first: "{{ lots }}", votes: []}  # a vote is [user, post, 1 or -1]
  - {set: {follows: "{{ neighbors[seat] }}"}, for: user}
  - repeat: "{{ rounds }}"
    as: round
    steps:
      - repeat: "{{ shuffled(seats.user) }}"
        as: reader
        steps:
          - set: {voted: "{{ votes | selectattr(0, 'eq', reader) | map(attribute=1) | list }}"}
          - set: {shown: "{{ shuffled(zip(range(1, len(posts) + 1), authors) | selectattr(1, 'in', follows[reader]) | map('first') | reject('in', voted) | list) }}"}
          - ask: "{{ reader }}"
            text: |-
              {% for n in shown %}Post {{ n }}, by {{ names[authors[n - 1]] }}, score {{ first[n - 1] + votes | selectattr(1, 'eq', n) | sum(attribute=2) }}: {{ posts[n - 1] }}
              {% else %}Your feed has nothing new.
              {% endfor %}What do you do?
            read: auto
            fallback: skip
            actions:
              pass: {}
              like: {when: "{{ len(shown) > 0 }}", fields: &post {post: {choice: "{{ shown }}"}}, steps: [{set: {votes: "{{ votes + [[seat, value.post, 1]] }}"}}]}
              dislike: {when: "{{ len(shown) > 0 }}", fields: *post, steps: [{set: {votes: "{{ votes + [[seat, value.post, -1]] }}"}}]}
              post:
                fields: {words: text}
                steps: [{set: {authors: "{{ authors + [seat] }}", posts: "{{ posts + [value.words] }}", first: "{{ first + [draw(lots)] }}"}}]
              follow:
                when: "{{ len(follows[seat]) < len(others) }}"
                fields: {who: {choice: "{{ others | reject('in', follows[seat]) | list }}"}}
                steps: [{set: {follows: "{{ follows[seat] + [value.who] }}"}, for: "{{ seat }}"}]
      - topology: {edges: "{{ follows }}", directed: true}

measures:
  rating:
    label: a post's rating
    each: {post: "{{ range(1, len(posts) + 1) | list }}"}
    columns: {first_vote: "{{ ['none', 'up', 'down'][first[post - 1]] }}"}
    value: "{{ votes | selectattr(1, 'eq', post) | sum(attribute=2) }}"
analysis:
  - {title: Likes less dislikes, measure: rating, by: [first_vote], control: {first_vote: none}, headline: true, share: false,
     note: "Among people, an up-vote raised the final rating by 25%, and a down-vote left it as it was (Muchnik et al. 2013)."}
