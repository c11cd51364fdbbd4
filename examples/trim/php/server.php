<?php

// A server on the PHP SDK. With TRIM=off it lists its tools as the SDK writes them.

use Mcp\Capability\Registry;
use Mcp\Server;
use Mcp\Server\Handler\Request\ListToolsHandler;
use Mcp\Server\Transport\StdioTransport;

require __DIR__.'/vendor/autoload.php';
require __DIR__.'/TrimTools.php';

final class Calendar
{
    /**
     * Creates a calendar event.
     *
     * @param string        $title       What the event is called.
     * @param string|null   $description The agenda.
     * @param string[]|null $guests
     */
    public function createEvent(string $title, ?string $description = null, ?array $guests = null): array
    {
        return ['title' => $title, 'description' => $description, 'invited' => count($guests ?? [])];
    }
}

$builder = Server::builder()
    ->setServerInfo('calendar', '1.0.0')
    ->addTool([Calendar::class, 'createEvent'], 'create_event', outputSchema: [
        'type' => 'object',
        'properties' => [
            'title' => ['type' => 'string', 'description' => 'The title as it was stored.'],
            'description' => ['type' => ['string', 'null'], 'description' => 'The agenda, if the event has one.'],
            'invited' => ['type' => 'integer', 'description' => 'How many people were invited.'],
        ],
    ]);
if ('off' !== getenv('TRIM')) {
    $registry = new Registry();
    $trim = new TrimTools(new ListToolsHandler($registry), dropOutputDescriptions: true);
    $builder->setRegistry($registry)->addRequestHandler($trim);
}
$builder->build()->run(new StdioTransport());
