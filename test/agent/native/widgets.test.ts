import { sharedBox } from '../../support/box.ts';
import { nativeDesktop } from '../../support/native.ts';
import { widgetSuite } from './widget-suite.ts';

widgetSuite(sharedBox(nativeDesktop()));
