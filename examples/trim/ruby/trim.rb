# Trims the tool list of a server on the Ruby SDK. Save this as trim.rb, require it, and add:
#
#   tools.each { |tool| tool.extend(TrimTool) }
#
# Dropping the descriptions of output fields is your call.
module TrimTool
  DROP_OUTPUT_DESCRIPTIONS = false

  def to_h
    tool = JSON.parse(JSON.generate(super), symbolize_names: true)
    tool.values_at(:inputSchema, :outputSchema).compact.each do |schema|
      schema.delete(:$schema) if schema[:$schema].include?("2020-12")
    end
    drop_descriptions(tool[:outputSchema]) if DROP_OUTPUT_DESCRIPTIONS
    tool
  end

  private

  def drop_descriptions(schema)
    return unless schema.is_a?(Hash)

    schema.delete(:description)
    named = schema.values_at(:properties, :patternProperties, :$defs).compact.flat_map(&:values)
    others = schema.values_at(:items, :prefixItems, :additionalProperties, :anyOf, :oneOf, :allOf)
    (named + others.flatten).each { |child| drop_descriptions(child) }
  end
end
