const list = (words: string) => words.split(/\s+/);

/** One for each decimal digit. None begins another, so different numbers are spelled differently. */
export const SYLLABLES = ["mora", "vel", "tindo", "sabe", "quin", "lo ka", "dren", "pex", "ulma", "zorri"];

export const CATEGORIES = list("Women Men Children Shoes Music Jewelry Home Sports Books Electronics");
export const CLASS_STEMS = list("home city trail day night work play sea snow sun");
export const CLASS_ENDINGS = list("wear ware gear kits sets line craft goods tech care");
export const SIZES = ["N/A", "N/A", "N/A", "N/A", "N/A", ...list("mini small medium large giant bulk")];
export const UNITS = list(`Each Pair Box Bag Case Pack Roll Set Dozen Crate Jar Tin Tube Gram Kilo Litre Metre Sheet
  Bundle Pallet Ream`);

export const COLORS = list(`amber apricot aqua aubergine azure beige berry black blue blush brass brick bronze brown
  burgundy camel cedar cherry chalk charcoal cobalt cocoa copper coral cream crimson cyan denim ebony eggshell emerald
  fawn fern fuchsia garnet ginger gold grape green grey hazel honey indigo ink iris ivory jade juniper khaki lemon
  lilac lime linen mango maroon mauve mint mocha moss mustard navy oatmeal ochre olive onyx orange peach pearl pewter
  pine pink plum purple red rose ruby rust saffron sage sand scarlet sepia silver slate tangerine taupe teal umber
  violet wheat white yellow`);

export const PROSE = list(`about across after again almost along always among around basic before better bright broad
  build careful carry certain change choice classic clean clear close colour comfort common compact corner cotton daily
  deep design detail double durable early easy edge either enough evening every extra fabric family field final finish
  firm fold frame fresh friend garden gentle gift glass good great guest half handle heavy hold house include inside
  keep kitchen large later leather level light little local long make market match metal modern morning narrow natural
  nearly never number offer often open order outside paper pattern people piece place plain pocket popular proper quick
  quiet rather ready repair river room round school season second shape shelf short simple single small smooth soft
  solid spare special spring square steady steel still stone store street strong style summer surface table thick
  through today travel under useful value warm wash water weather weekend weight while whole window winter wooden`);

/** Names of people and places are invented by joining one piece from each list. */
export const NAME_STARTS = list("Al Bre Ca Do El Fa Gi Ha Is Jo Ke Lu Ma Ni Or Pe Ro Sa");
export const NAME_MIDDLES = list("l m n r s t v d nd rr ll st rn lv mb th");
export const GIVEN_NAME_ENDS = list("a o ia en an ie us el ina on is ette y ar e");
export const FAMILY_NAME_ENDS = list("er son ez ov ey ini ard s ton ak man ic et berg ow i ell");
export const COUNTRY_ENDS = list("ANDIA OVIA ESTAN ORRA ALAND ENIA IQUE ONESIA ARIA UGAY ESIA AMARK");
export const SALUTATIONS = list("Mr. Mrs. Ms. Miss Dr. Mx.");

export const STREET_TYPES = list("Street Avenue Road Lane Way Court Drive Parkway");
export const STATES = list("CA CO GA IL MI NY OH TN TX WA");
export const OPENING_HOURS = list("8AM-4PM 8AM-9PM 8AM-12AM");

export const RETURN_SUBJECTS = list("Item Box Size Colour Part Label Order Gift Cable Lid");
export const RETURN_COMPLAINTS = list("damaged wrong missing unwanted late faulty stained duplicated");
