// Each line registers the StageKind that the function NAME_stage() returns.
PULVINAR_STAGE(filter)
PULVINAR_STAGE(edges)
PULVINAR_STAGE(lines)
PULVINAR_STAGE(features)
