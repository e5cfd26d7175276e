# Gives table_header.cpp the text of an exported header: the rule that teamtune itself compiles, and a table around it.

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS table/entry_rule.hpp table/exported_lookup.in)
file(READ table/entry_rule.hpp rule)
file(READ table/exported_lookup.in lookup)
file(CONFIGURE OUTPUT generated/exported_header.inc CONTENT "R\"header(@rule@\n@lookup@)header\"\n" @ONLY)
target_include_directories(teamtune_tuner PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
