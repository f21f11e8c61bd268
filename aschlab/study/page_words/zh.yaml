# Model-written, from en.yaml.

title: 研究
consent_title: 开始之前
consent: 诚邀你参加一项研究。你的回答将被记录，并可能在不含姓名和编号的情况下公开。你写下的内容可能会展示给其他参与者，并发送给支持本研究运行的服务。部分细节将在结束时说明。参与完全自愿，你可以随时退出。
agree: 我同意参加
decline: 不参加，谢谢
confirm_decline: 确定不参加吗？之后将无法返回。
instructions_title: 说明
instructions: 请阅读页面上的内容，轮到你时作答。
time_seconds: 每次作答有 {count} 秒。
time_minutes: 每次作答有 {count} 分钟。
check_title: 理解检查
check_failed: 有回答不正确，请重新阅读。剩余次数：{count}。
ready: 我准备好了
lobby_title: 等待其他人
lobby_count: 已到 {present} 人，共需 {needed} 人。请保持此页面打开。
lobby_time: 最多还需等待 {time}。
lobby_leave: 届时若人数不足，你将获得完成码并可以离开。
lobby_model: 届时即使人数不足，研究也会开始。
offline: 连接已断开，正在重试。你的位置会保留。
no_script: 本研究需要启用 JavaScript。
leave: 退出研究
confirm_leave: 确定退出研究吗？之后将无法返回。

you_are: 你是{name}
you: 你
own_option: "{name}（你）"
part: 第 {part} 部分，共 {parts} 部分
panel: 概览
picture: 研究中的图片
your_turn: 轮到你了
time_left: 剩余 {time}
time_to_read: 请先阅读，计时尚未开始。
answer: 你的回答
reason: 你的理由（选填，其他人可能看到）
optional: "{name}（选填）"
heard: "{name}（其他人可能看到）"
no_answer: 不回答
choose: 请选择 {count} 项。
choose_between: 请选择 {least} 至 {count} 项。
number: 一个数{range}。
whole_number: 一个整数{range}。
range_both: ，从 {min} 到 {max}
range_min: ，不小于 {min}
range_max: ，不大于 {max}
read_as: 识别为 {number}
wanted: 请填写{wanted}。
send: 发送
sending: 正在发送…
sent: 你的回答：{answer}
wait: 请稍候…
wait_for_others: 其他人仍在作答，请稍候…
too_late: 你的上一个回答超时了。
continue: 继续

need_all: 请回答每一个问题。
need_parts: 请填写每一部分。
need_one: 请选择一项。
need_count: 请选择 {count} 项。
need_between: 请选择 {least} 至 {count} 项。
need_digits: 请按这样的格式填写数字：1500 或 7.5
need_number: 请填写一个数{range}。
need_whole_number: 请填写一个整数{range}。
need_text: 请填写内容。
need_shorter: 请不要超过 {count} 个字符。
need_other: 无法使用该回答，请换一种说法。
need_patience: 当前进入的人较多，请稍后再试。

about: 关于本研究
code: 你的完成码
bonus: 你的奖金：{amount}
bonus_unknown: 研究人员将另行计算你的奖金。
person: 你的参与者编号：{person}
partners_lead: 你遇到的部分对象并非与你同时参加的真人。
partners_at_times: "{name}（部分时间）"
partners_model: 由 AI 语言模型扮演
partners_autogen: 由多个 AI 语言模型扮演
partners_script: 预先写好的回答
partners_bot: 由计算机程序扮演
partners_recorded: 先前记录的回答
partners_stand_in: 座位无人时由 AI 语言模型扮演

finished_title: 谢谢
finished: 你已完成本研究。
declined_title: 你已选择不参加
declined: 感谢你抽出时间。
failed_check_title: 研究到此结束
failed_check: 你对说明的回答未全部正确。
no_partner_title: 到场人数不足
no_partner: 感谢你的等待。
partner_left_title: 研究提前结束
partner_left: 有其他参与者退出，你的小组无法继续。
timed_out_title: 时间已到
timed_out: 由于未能按时作答，你的参与已结束。
left_title: 你已退出研究
left: 感谢你抽出时间。
removed_title: 你的参与已结束
removed: 研究人员已结束你的参与。
full_title: 名额已满
full: 所有名额均已用完，感谢你的关注。
broken_title: 研究未能完成
broken: 本场研究出现了问题，这不是你的原因。
stopped_title: 研究已停止
stopped: 由于技术原因无法继续，这不是你的原因。
paused_title: 研究已暂停
paused: 出现技术问题，恢复后本页面将自动继续。
busy_title: 等待的人较多
busy: 本页面将自动重试。
no_id_title: 链接不完整
no_id: 请通过你收到的链接打开本研究。
bad_id_title: 链接已损坏
bad_id: 无法读取其中的编号。请通过你收到的链接打开本研究。
used_title: 该编号已被使用
used: 每人只能参加一次。如需继续，请使用最初的浏览器。
elsewhere_title: 研究已在另一个窗口中打开
elsewhere: 请在该窗口继续，或将其关闭后刷新本页面。
