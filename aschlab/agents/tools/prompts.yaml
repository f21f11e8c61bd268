# With `read: tools`, the line after the menu of actions.
cue_tools: Take one action, by calling its function.

# Stands before the error of a call.
tool_error: "Error:"

# Why a call was not run.
tool_unknown: "There is no such tool. The tools are: {{ tools | join(', ') }}."
tool_arguments: The arguments must be one JSON object.
tool_over_limit: This call was over the limit.
action_not_alone: The action was not taken. Call it by itself, once you have the tools' results.

# After the result of the last call that is allowed.
tools_spent: You have no tool calls left. Answer now.
