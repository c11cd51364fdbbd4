<?php

// Trims the tool list of a server on the PHP SDK. Save this as TrimTools.php, require it, and add:
//
//     $registry = new Registry();
//     $builder->setRegistry($registry)->addRequestHandler(new TrimTools(new ListToolsHandler($registry)));
//
// Each option of the constructor is a cut that is your call.

use Mcp\Schema\JsonRpc\Request;
use Mcp\Schema\JsonRpc\Response;
use Mcp\Schema\Result\ListToolsResult;
use Mcp\Schema\Tool;
use Mcp\Server\Handler\Request\ListToolsHandler;
use Mcp\Server\Handler\Request\RequestHandlerInterface;
use Mcp\Server\Session\SessionInterface;

final class TrimTools implements RequestHandlerInterface
{
    public function __construct(
        private ListToolsHandler $inner,
        private bool $dropNulls = false,
        private bool $dropOutputDescriptions = false,
    ) {
    }

    public function supports(Request $request): bool
    {
        return $this->inner->supports($request);
    }

    public function handle(Request $request, SessionInterface $session): Response
    {
        $list = $this->inner->handle($request, $session)->result;
        $tools = array_map($this->trim(...), $list->tools);

        return new Response($request->getId(), new ListToolsResult($tools, $list->nextCursor));
    }

    private function trim(Tool $tool): Tool
    {
        $fields = get_object_vars($tool);
        if ($this->dropNulls && is_array($tool->inputSchema['properties'] ?? null)) {
            $fields['inputSchema']['properties'] = array_map(self::withoutNull(...), $tool->inputSchema['properties']);
        }
        if ($this->dropOutputDescriptions) {
            $fields['outputSchema'] = self::withoutDescriptions($tool->outputSchema);
        }

        return new Tool(...$fields);
    }

    private static function withoutNull(mixed $schema): mixed
    {
        // With another default, null differs from leaving the parameter out.
        if (!is_array($schema) || !array_key_exists('default', $schema) || null !== $schema['default']) {
            return $schema;
        }
        if (is_array($schema['type'] ?? null) && !isset($schema['enum'])) {
            $types = array_values(array_diff($schema['type'], ['null']));
            $schema['type'] = 1 === count($types) ? $types[0] : $types;
            unset($schema['default']);
        }

        return $schema;
    }

    private static function withoutDescriptions(mixed $schema): mixed
    {
        if (!is_array($schema)) {
            return $schema;
        }
        unset($schema['description']);
        foreach ($schema as $key => $value) {
            if (in_array($key, ['items', 'additionalProperties'], true)) {
                $schema[$key] = self::withoutDescriptions($value);
            } elseif (is_array($value) && in_array($key, ['properties', '$defs', 'anyOf', 'oneOf', 'allOf'], true)) {
                $schema[$key] = array_map(self::withoutDescriptions(...), $value);
            }
        }

        // An empty array would be written as [], which is not a schema.
        return $schema ?: new stdClass();
    }
}
