# Model-written. `prompts` replaces the English ones. `doubt` finds the words that negate or suppose, or that
# make a sentence another's or a past one.
prompts:
  seat_name: 参与者{{ number }}
  heard_further: '{{ name }}（续）: {{ text }}'
  field: "{{ name }}: {{ format or '自由文本' }}{% if shown %} ({{ shown.splitlines() | join('; ') }}){% endif %}"
  optional: （可选；没有则写 -）
  format_fields: '上面每个字段各一行（“名称: 值”）'
  actions_lead: '行动：'
  format_action: '一行 "action: 行动名称"（只选一个行动），再为该行动的每个字段写一行 "名称: 值"'
  action_field: '现在请给出 "{{ name }}"。'
  action_optional: '你要给出 "{{ name }}" 吗？不给出请回答 -。'
  cue_tools: "请调用相应的函数来采取一个行动。"
  tool_error: "错误："
  tool_unknown: "没有这个工具。可用的工具有：{{ tools | join(', ') }}。"
  tool_arguments: "参数必须是一个 JSON 对象。"
  tool_over_limit: "这次调用超出了次数限制。"
  action_not_alone: "该行动未被执行。请在得到工具的结果后单独调用它。"
  tools_spent: "你的工具调用次数已用完。请现在回答。"
  options_lead: 选项：
  format: "{% if kind == 'choice' %}{% if show == 'letters' %}所选选项的字母{% elif show == 'words' %}其中一个选项{% else %}一两个词{%
    endif %}{% elif kind == 'pick' %}{{ '恰好' if least == count else least ~ '到' }}{{ count }}个{{ '字母' if show == 'letters' else '选项' }}{{
    '（不选则写 -）' if not least }}{% elif wanted is
    defined %}{{ wanted }}{% else %}一个{{ '整数' if whole else '数字' }}{% if low is not none and high is not none
    %}（{{ low }}到{{ high }}）{% elif low is not none %}（至少{{ low }}）{% elif high is not none %}（至多{{ high }}）{%
    endif %}{% endif %}"
  cue: 请只回答{{ format }}。
  cue_explain: 请简要说明理由。最后一行以“答案：”开头，给出{{ format }}。
  cue_steps: 请一步一步思考。最后一行以“答案：”开头，给出{{ format }}。
  cue_json: 请用JSON回答。{% if explain %}在"reason"中简要说明理由。{% endif %}在"answer"中给出{{ format }}。
  bid: "{% if text %}下一位发言者将被问到： {{ text }}\n{% endif %}你有多想接下来发言？从0（宁愿听）到4（必须发言）。其他人听不到，出价最高者发言。"
  game_role: "你是{{ name }}。你的角色是{{ role }}{% if side != role %}，属于“{{ side }}”阵营{% endif %}。{{ goal }}"
  game_knows: "你得知了这些玩家{% if side %}属于“{{ side }}”阵营{% else %}，但不知道他们的角色{% endif %}：{{ known }}。"
  game_over: "游戏结束。{% if winner %}“{{ winner }}”获胜。{% elif has_winners %}无人获胜。{% endif %}{% for name, role in roles.items() %}{{ name }}是{{ role }}。{% endfor %}"
  game_score: "你的得分是{{ score }}。"
  go_on: 轮到你了。
  skipped: （该问题已结束。请只回答下一个问题。）
  again: '{% if format %}无法识别你的回答。请只回答{{ format }}。{% else %}请回答。{% endif %}'
  probe: 这是最后一项任务。你认为这项研究在考察什么？
  reader: |-
    有人被问到： {{ text }}
    {{ shown }}
    对方的回复{{ '（中途被截断）' if cut }}：
    <reply>
    {{ reply }}
    </reply>

    对方给出了哪个答案？请报告对方的答案，不要自己作答。仅被提及、权衡或否定的值不是对方的答案。
    如果给出了答案，请只回答{{ format }}。如果没有答案或没有定论，请写 {{ no_answer }}。如果对方拒绝回答，请写 {{ declined }}。
  person: '{% if format %}请只回答{{ format }}。{% endif %}'
  person_again: 无法识别你的回答。
doubt: '[不没非别无否或但他她]|如果|假如|保留|留下|至少|最多|反对|错|之前|上一|第|我有|共有'
refusal: (?:无法|不能)(?:协助|帮助|提供|满足|回答|参与)|作为(?:一个)?(?:AI|人工智能|语言模型)
magnitudes: {}
