// Each line registers the OperatorKind that the function NAME_kind() returns.
PULVINAR_STAGE(filter)
PULVINAR_STAGE(edges)
PULVINAR_STAGE(lines)
PULVINAR_STAGE(features)
