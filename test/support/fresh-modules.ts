import { vi } from "vitest";

// Test files share a process, which loads the libraries once. Each still gets its own copy of our modules and mocks.
vi.resetModules();
