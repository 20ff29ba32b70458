import type { FastifyInstance } from 'fastify';

export function addConsole(_app: FastifyInstance): void {}
